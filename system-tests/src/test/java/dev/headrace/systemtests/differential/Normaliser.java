package dev.headrace.systemtests.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/**
 * Turns a reply into paths and values, and hides what two copies of Kafka would not agree on either. An id becomes a
 * placeholder that is the same wherever the id recurs in a scenario, so a wrong id still shows. Values that mean
 * "none" are kept.
 */
final class Normaliser {
    static final String SOME_TEXT = "<text>";
    static final String NO_TEXT = "<no text>";

    private static final long STARTED_MS = System.currentTimeMillis();

    /** A classic member's id ends in a UUID, and that of a member of a server-assigned group is one, in base 64. */
    private static final Pattern RANDOM_PART =
            Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}$|^[\\w-]{22}$");

    /** The fields that identify an entry of a list whose order means nothing. The first one present counts. */
    private static final List<String> KEYS = List.of(
            "name",
            "topic",
            "topicId",
            "partitionIndex",
            "partition",
            "index",
            "transactionalId",
            "groupId",
            "memberId",
            "resourceName",
            "entityType",
            "user",
            "apiKey",
            "key",
            "currentTxnStartOffset");

    private static final Set<String> ORDERED = Set.of("synonyms", "records", "headers");

    private final Side side;
    private final Map<String, String> topicIds = new HashMap<>();
    private final Map<String, Integer> incarnations = new HashMap<>();
    private final Map<String, String> members = new HashMap<>();
    private final Map<Long, String> producerIds = new HashMap<>();
    private final Map<Long, String> sessionIds = new HashMap<>();

    Normaliser(Side side) {
        this.side = side;
        topicIds.put(Uuid.ZERO_UUID.toString(), "<no id>");
        topicIds.put(Topic.MISSING.id().toString(), "<missing id>");
    }

    String topicId(String id, String name) {
        return topicIds.computeIfAbsent(
                id, unused -> "<id " + incarnations.merge(name, 1, Integer::sum) + " of " + name + ">");
    }

    void nameMember(String memberId, String name) {
        members.put(memberId, name);
    }

    /** With {@code ordered}, the order of every list counts. */
    SortedMap<String, String> flatten(Reply reply, boolean ordered) {
        var fields = new TreeMap<String, String>();
        walk("", reply.json(), ordered, fields);
        return fields;
    }

    private void walk(String path, JsonNode object, boolean ordered, Map<String, String> out) {
        for (var field : object.properties()) {
            String name = field.getKey();
            JsonNode value = field.getValue();
            if (value.isObject()) {
                walk(path + name + ".", value, ordered, out);
            } else if (value.isArray() && value.path(0).isObject()) {
                walkList(path + name, value, ordered || ORDERED.contains(name), out);
            } else if (name.equals("partitionSize") && path.contains("[__")) {
                // It holds clock times and random ids, and other scenarios are writing to it.
                out.put(path + name, value.asLong() >= 0 ? "<size>" : value.asText());
            } else if (!(value.isArray() && value.isEmpty())) {
                // An entry that is listed twice shows as two values.
                out.merge(path + name, value(name, value, object), (first, second) -> first + " & " + second);
            }
        }
    }

    private void walkList(String path, JsonNode list, boolean ordered, Map<String, String> out) {
        for (int i = 0; i < list.size(); i++) {
            JsonNode entry = list.get(i);
            String key = KEYS.stream()
                    .filter(name -> !ordered && entry.hasNonNull(name))
                    .map(name -> value(name, entry.get(name), entry))
                    .findFirst()
                    .orElse(Integer.toString(i));
            walk(path + "[" + key + "].", entry, ordered, out);
        }
    }

    private String value(String name, JsonNode value, JsonNode parent) {
        String text = value instanceof BinaryNode binary
                ? new String(binary.binaryValue(), ISO_8859_1)
                : value.isArray() ? value.toString() : value.asText();
        long number = value.asLong();
        return switch (name) {
            case "errorCode", "partitionErrorCode", "topicConfigErrorCode" ->
                Errors.forCode((short) number).name();
            case "errorMessage", "batchIndexErrorMessage", "documentation" ->
                value.isNull() || text.isEmpty() ? NO_TEXT : SOME_TEXT;
            case "topicId" -> topicId(text, parent.path("name").asText());
            case "memberId", "leader" ->
                RANDOM_PART.matcher(text).replaceFirst("<" + members.getOrDefault(text, "new") + ">");
            case "partitions", "subscribedTopicNames", "mechanisms" ->
                value.isArray()
                        ? value.valueStream()
                                .map(JsonNode::asText)
                                .sorted()
                                .toList()
                                .toString()
                        : text;
            case "producerId" -> number < 0 ? text : numbered(producerIds, "producer", number);
            case "sessionId" -> number == 0 ? text : numbered(sessionIds, "session", number);
            case "timestamp",
                    "maxTimestamp",
                    "logAppendTimeMs",
                    "lastFetchTimestamp",
                    "lastCaughtUpTimestamp",
                    "lastTimestamp",
                    "transactionStartTimeMs" -> time(number);
            case "clusterId" -> text.equals(side.clusterId()) ? "<cluster>" : text;
            case "port" ->
                parent.path("name").asText().equals("CONTROLLER") && number > 0
                        ? "<controller port>"
                        : number == side.broker().address().getPort() ? "<port>" : text;
            case "leaderEpoch", "highWatermark", "logEndOffset" ->
                isOfMetadataLog(parent) && number > 0 ? "<positive>" : text;
            case "logDir" -> text.startsWith(side.broker().dataDirectory().toString()) ? "<data directory>" : text;
            case "totalBytes", "usableBytes", "finalizedFeaturesEpoch" -> number > 0 ? "<positive>" : text;
            default -> value.isNull() ? "<null>" : text;
        };
    }

    /** How far that log has come depends on the other scenarios. */
    private static boolean isOfMetadataLog(JsonNode entry) {
        return entry.has("currentVoters") || (entry.has("replicaId") && entry.has("logEndOffset"));
    }

    private static String numbered(Map<Long, String> known, String kind, long id) {
        known.putIfAbsent(id, "<" + kind + " " + (known.size() + 1) + ">");
        return known.get(id);
    }

    private static String time(long ms) {
        if (ms >= STARTED_MS && ms <= System.currentTimeMillis()) {
            return "<clock>";
        }
        return ms > 0 && Math.abs(ms - TestBatch.T0) < 1000 ? "T0 + " + (ms - TestBatch.T0) : Long.toString(ms);
    }
}
