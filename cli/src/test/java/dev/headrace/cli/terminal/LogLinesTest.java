package dev.headrace.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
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
}
