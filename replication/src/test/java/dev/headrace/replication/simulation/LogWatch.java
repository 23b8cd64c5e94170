package dev.headrace.replication.simulation;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.core.AppenderBase;
import java.io.IOException;
import org.slf4j.LoggerFactory;

/** Takes over the nodes' logging for one run: it goes into the trace, and a bug that was only logged fails the run. */
final class LogWatch extends AppenderBase<ILoggingEvent> implements AutoCloseable {
    private final Logger logger = (Logger) LoggerFactory.getLogger("dev.headrace");
    private final Level levelBefore = logger.getLevel();
    private final World world;

    LogWatch(World world) {
        this.world = world;
        setContext(logger.getLoggerContext());
        start();
        logger.setLevel(world.isTracing() ? Level.DEBUG : Level.INFO);
        logger.setAdditive(false);
        logger.addAppender(this);
    }

    @Override
    protected void append(ILoggingEvent event) {
        if (world.isTracing()) {
            world.note("%s %s", event.getLevel(), event.getFormattedMessage());
        }
        String template = event.getMessage();
        if (template.startsWith("Cutting partition")) {
            world.reach(Moment.TRUNCATION);
        } else if (template.startsWith("Refilling partition")) {
            world.reach(Moment.REFILL);
        } else if (template.startsWith("Aborting the transaction")) {
            world.reach(Moment.TRANSACTION_TIMED_OUT);
        }
        Throwable cause = event.getThrowableProxy() instanceof ThrowableProxy proxy ? proxy.getThrowable() : null;
        if (template.contains("malformed") || (cause != null && !(cause instanceof IOException))) {
            world.failBecause(cause, "A node logged: " + event.getFormattedMessage());
        }
    }

    @Override
    public void close() {
        logger.detachAppender(this);
        logger.setAdditive(true);
        logger.setLevel(levelBefore);
    }
}
