package dev.headrace.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class LogLinesTest {
    @Test
    void usersTextCannotPoseAsAnEvent() {
        var logger = new LoggerContext().getLogger("dev.headrace.Part");
        var event = new LoggingEvent(
                "", logger, Level.WARN, "Saw {}", new IllegalStateException("b\nforged"), new Object[] {"a\nforged"});
        event.setInstant(Instant.EPOCH);

        var lines = new String(new LogLines().encode(event), UTF_8).lines().toList();

        assertThat(lines.get(0)).isEqualTo("1970-01-01T00:00:00.000Z WARN Part: Saw a\\nforged");
        assertThat(lines.subList(1, lines.size())).isNotEmpty().allMatch(line -> line.startsWith("    "));
    }

    @Test
    void inJsonItIsOneLineOfAsciiThatGivesTheTextBack() throws IOException {
        String text = "a\"}\n{\u2028\u00fc";
        var logger = new LoggerContext().getLogger("dev.headrace.Part");
        var event =
                new LoggingEvent("", logger, Level.WARN, "{}", new IllegalStateException(text), new Object[] {text});
        event.setInstant(Instant.EPOCH);

        String line = new String(new JsonLogLines().encode(event), UTF_8);

        assertThat(line).matches("[ -~]+\n");
        JsonNode json = new ObjectMapper().readTree(line);
        assertThat(json.get("time").asText()).isEqualTo("1970-01-01T00:00:00.000Z");
        assertThat(json.get("level").asText()).isEqualTo("WARN");
        assertThat(json.get("logger").asText()).isEqualTo("dev.headrace.Part");
        assertThat(json.get("message").asText()).isEqualTo(text);
        assertThat(json.get("exception").asText()).contains("IllegalStateException: " + text);
    }
}
