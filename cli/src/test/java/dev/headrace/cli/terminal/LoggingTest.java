package dev.headrace.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import java.util.List;
import org.junit.jupiter.api.Test;

class LoggingTest {
    @Test
    void debuggingRatisDoesNotDumpItsFrames() throws ClassNotFoundException {
        var logging = new Logging();
        logging.initialize();
        var context = (LoggerContext) logging.getLoggerFactory();

        context.getLogger("org.apache.ratis").setLevel(Level.DEBUG);

        assertThat(context.getLogger("org.apache.ratis.server").isDebugEnabled())
                .isTrue();
        for (String side : List.of("Client", "Server")) {
            String name = "org.apache.ratis.thirdparty.io.grpc.netty.Netty" + side + "Handler";
            Class<?> handler = Class.forName(name, false, getClass().getClassLoader());
            assertThat(context.getLogger(handler).isDebugEnabled()).isFalse();
        }
    }
}
