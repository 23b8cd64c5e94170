package dev.headrace.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    private final Map<String, Object> given = new HashMap<>(
            Map.of("bootstrap.servers", "a:1, PLAINTEXT://[::1]:2", "group.id", "billing", "client.id", "app"));

    @Test
    void eachConsumerHasAnIdOfItsOwnAndKafkasConsumerNoGroup() {
        Settings settings = Settings.parse(given);

        assertThat(settings.memberId())
                .startsWith("app-")
                .isNotEqualTo(Settings.parse(given).memberId());
        assertThat(settings.kafka())
                .containsEntry("client.id", settings.memberId())
                .doesNotContainKey("group.id");
        assertThat(settings.bootstrap()).containsExactly(URI.create("http://a:1"), URI.create("http://[::1]:2"));
    }

    @ParameterizedTest
    @CsvSource({
        "group.id, ' ', needs group.id",
        "bootstrap.servers, nohost, HOST:PORT",
        "bootstrap.servers, under_score:1, valid in a URL",
        "enable.auto.commit, true, call commit()",
        "group.instance.id, a, no meaning",
        "security.protocol, TLS, SASL_SSL",
        "session.timeout.ms, soon, session.timeout.ms",
        "max.poll.interval.ms, 0, at least 1",
    })
    void aSettingThatCannotBeHonouredIsRefused(String name, String value, String explanation) {
        given.put(name, value);

        assertThatThrownBy(() -> Settings.parse(given))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(explanation);
    }
}
