package dev.headrace.client;

import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** An application's consumer settings, parted into those of the member and those for the Kafka consumer inside. */
record Settings(
        String groupId,
        String memberId,
        List<URI> bootstrap,
        OptionalInt sessionTimeoutMs,
        int maxPollIntervalMs,
        int callTimeoutMs,
        Security security,
        Map<String, Object> kafka) {

    private static final String SESSION_TIMEOUT = ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG;
    private static final Pattern ADDRESS = Pattern.compile("(?:\\w+://)?(.+):(\\d{1,5})");
    private static final List<String> MEANINGLESS = List.of(
            "group.instance.id",
            "group.protocol",
            "group.remote.assignor",
            "heartbeat.interval.ms",
            "partition.assignment.strategy");

    static Settings parse(Map<?, ?> given) {
        Map<String, Object> kafka = new HashMap<>();
        given.forEach((name, value) -> {
            if (value != null) {
                kafka.put(String.valueOf(name), value);
            }
        });
        refuseWhatCannotBeHonoured(kafka);
        String groupId = required(kafka, ConsumerConfig.GROUP_ID_CONFIG).toString();
        // Two processes with one id would share a session, and so both hold its claims.
        String memberId = kafka.getOrDefault(ConsumerConfig.CLIENT_ID_CONFIG, "member") + "-" + UUID.randomUUID();
        OptionalInt sessionTimeoutMs = kafka.containsKey(SESSION_TIMEOUT)
                ? OptionalInt.of(positive(kafka, SESSION_TIMEOUT, 0))
                : OptionalInt.empty();
        int maxPollIntervalMs = positive(kafka, ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, 300_000);
        int callTimeoutMs = positive(kafka, ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 60_000);

        kafka.remove(ConsumerConfig.GROUP_ID_CONFIG);
        kafka.remove(SESSION_TIMEOUT);
        // A Fetch names no group, so this is how a partition's leader knows the member.
        kafka.put(ConsumerConfig.CLIENT_ID_CONFIG, memberId);
        kafka.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        kafka.putIfAbsent(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        kafka.putIfAbsent(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        Security security = Security.of(kafka);
        return new Settings(
                groupId,
                memberId,
                bootstrap(kafka, security.scheme()),
                sessionTimeoutMs,
                maxPollIntervalMs,
                callTimeoutMs,
                security,
                Map.copyOf(kafka));
    }

    /** Without the settings for Kafka, which hold passwords. */
    @Override
    public String toString() {
        return "the settings of " + memberId;
    }

    private static void refuseWhatCannotBeHonoured(Map<String, Object> given) {
        for (String name : MEANINGLESS) {
            if (given.containsKey(name)) {
                throw new ConfigException(name, given.get(name), "It has no meaning in a claimed group. Remove it.");
            }
        }
        allowOnly(given, ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false", "Remove it, and call commit().");
    }

    private static void allowOnly(Map<String, Object> given, String name, String allowed, String remedy) {
        Object value = given.getOrDefault(name, allowed);
        if (!value.toString().trim().equalsIgnoreCase(allowed)) {
            throw new ConfigException(name, value, remedy);
        }
    }

    private static Object required(Map<String, Object> given, String name) {
        Object value = given.get(name);
        if (value == null || value.toString().isBlank()) {
            throw new ConfigException("A member of a claimed group needs " + name + ". Set it.");
        }
        return value;
    }

    private static int positive(Map<String, Object> given, String name, int otherwise) {
        int value = (Integer) ConfigDef.parseType(name, given.getOrDefault(name, otherwise), ConfigDef.Type.INT);
        if (value < 1) {
            throw new ConfigException(name, value, "It must be at least 1.");
        }
        return value;
    }

    private static List<URI> bootstrap(Map<String, Object> given, String scheme) {
        String name = ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG;
        List<?> entries = (List<?>) ConfigDef.parseType(name, required(given, name), ConfigDef.Type.LIST);
        if (entries.isEmpty()) {
            throw new ConfigException(name, entries, "Name at least one node, as HOST:PORT.");
        }
        return entries.stream()
                .map(entry -> Optional.of(ADDRESS.matcher(entry.toString()))
                        .filter(Matcher::matches)
                        .flatMap(parts -> Nodes.address(scheme, parts.group(1), Integer.parseInt(parts.group(2))))
                        .orElseThrow(() -> new ConfigException(
                                name, entry, "Write each node as HOST:PORT, with a host that is valid in a URL.")))
                .distinct()
                .toList();
    }
}
