package dev.headrace.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.LoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.core.spi.FilterReply;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.apache.ratis.protocol.exceptions.ServerNotReadyException;
import org.junit.jupiter.api.Test;

class RoutineRatisErrorsTest {
    @Test
    void onlyARequestThatMeetsAStoppingServerIsLeftOut() {
        assertThat(decide(new ServerNotReadyException("CLOSING"))).isEqualTo(FilterReply.DENY);
        assertThat(decide(new IOException("No space left on device"))).isEqualTo(FilterReply.NEUTRAL);
    }

    @Test
    void onlyTheLostRaceForTheListOfVotersIsLeftOut() {
        assertThat(decide(new NoSuchFileException("raft-meta.conf.tmp", "raft-meta.conf", null)))
                .isEqualTo(FilterReply.DENY);
        assertThat(decide(new NoSuchFileException("raft-meta.tmp", "raft-meta", null)))
                .isEqualTo(FilterReply.NEUTRAL);
    }

    private static FilterReply decide(Exception cause) {
        var event = new LoggingEvent();
        event.setLoggerName("org.apache.ratis.server.RaftServer$Division");
        event.setThrowableProxy(new ThrowableProxy(cause));
        return new RoutineRatisErrors().decide(event);
    }
}
