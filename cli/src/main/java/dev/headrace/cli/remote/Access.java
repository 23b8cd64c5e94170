package dev.headrace.cli.remote;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.CommonClientConfigs;
import org.jspecify.annotations.Nullable;

/** How a command's connections, of both protocols, are secured and whom they are for. */
record Access(@Nullable Tls tls, @Nullable Login login) {
    static final Access OPEN = new Access(null, null);

    /** The settings for Kafka's clients. If the login fails with one of them, the next is worth trying. */
    List<Map<String, Object>> kafkaSettings() {
        List<Map<String, Object>> logins = login == null ? List.of(Map.of()) : login.kafkaSettings(tls != null);
        return logins.stream().map(this::completed).toList();
    }

    private Map<String, Object> completed(Map<String, Object> ofLogin) {
        var settings = new HashMap<>(ofLogin);
        settings.put(
                CommonClientConfigs.SECURITY_PROTOCOL_CONFIG,
                (login == null ? "" : "SASL_") + (tls == null ? "PLAINTEXT" : "SSL"));
        if (tls != null) {
            settings.putAll(tls.kafkaSettings());
        }
        return settings;
    }
}
