package dev.headrace.server.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

class MaterialWatchTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

    @Test
    void warnsInTheLastTenthOfACertificatesLifeAndAfterIt(@TempDir Path directory) {
        var authority = new TestCertificates(directory, "authority");
        Certified sound = authority.issue("CN=a", NOW.minusSeconds(89), NOW.plusSeconds(11));
        Certified ageing = authority.issue("CN=b", NOW.minusSeconds(91), NOW.plusSeconds(9));
        Certified expired = authority.issue("CN=c", NOW.minusSeconds(101), NOW.minusSeconds(1));
        var log = (Logger) LoggerFactory.getLogger(MaterialWatch.class);
        var recorder = new ListAppender<ILoggingEvent>();
        recorder.list = new CopyOnWriteArrayList<>();
        recorder.start();
        log.addAppender(recorder);
        log.setLevel(Level.WARN);
        log.setAdditive(false);

        try (var watch = new MaterialWatch(Clock.fixed(NOW, ZoneOffset.UTC))) {
            watch.watch("sound", () -> sound, List.of());
            watch.watch("ageing", () -> ageing, List.of());
            watch.watch("expired", () -> expired, List.of());
            await().atMost(Duration.ofMinutes(1)).until(() -> recorder.list.size() >= 2);
        } finally {
            log.detachAppender(recorder);
            log.setLevel(null);
            log.setAdditive(true);
        }

        assertThat(recorder.list)
                .extracting(Object::toString)
                .containsExactly(
                        "[WARN] The certificate of ageing expires at 2030-01-01T00:00:09Z; renew it",
                        "[ERROR] The certificate of expired expired at 2029-12-31T23:59:59Z, so new connections fail;"
                                + " renew it");
    }
}
