package dev.headrace.cluster.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.protocol.Refusal;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConsumerGroupSettingsTest {
    @ParameterizedTest
    @CsvSource({
        "session.timeout.ms,     6000,   group.consumer.min.session.timeout.ms (45000)",
        "heartbeat.interval.ms,  20000,  group.consumer.max.heartbeat.interval.ms (15000)",
        "assignors,              sticky, uniform and range",
        "migration.policy,       both,   bidirectional",
    })
    void aValueIsRefusedWithWhatWouldDo(String name, String value, String hint) {
        assertThatThrownBy(() -> ClusterSettings.validate(Map.of("group.consumer." + name, value)))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(hint);
    }

    @Test
    void aSessionMustOutlastTheHeartbeatInterval() {
        assertThat(ClusterSettings.validate(withSession("1001"))).hasSize(2);
        assertThatThrownBy(() -> ClusterSettings.validate(withSession("1000")))
                .hasMessageContaining("must be less than");
    }

    private static Map<String, String> withSession(String timeoutMs) {
        return Map.of(
                "group.consumer.min.session.timeout.ms", timeoutMs, "group.consumer.session.timeout.ms", timeoutMs);
    }
}
