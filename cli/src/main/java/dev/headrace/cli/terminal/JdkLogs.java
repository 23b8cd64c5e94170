package dev.headrace.cli.terminal;

import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import org.slf4j.LoggerFactory;

/** Sends what gRPC logs through java.util.logging to the one log. The JDK constructs it when that is first used. */
public final class JdkLogs extends Handler {
    @SuppressWarnings("ConstructorLeaksThis") // The JDK calls nothing but the constructor.
    public JdkLogs() {
        setFormatter(new SimpleFormatter());
        Logger.getLogger("").addHandler(this);
    }

    @Override
    public void publish(LogRecord entry) {
        var log = LoggerFactory.getLogger(String.valueOf(entry.getLoggerName()));
        String message = getFormatter().formatMessage(entry);
        if (entry.getLevel().intValue() >= Level.SEVERE.intValue()) {
            log.error(message, entry.getThrown());
        } else if (entry.getLevel().intValue() >= Level.WARNING.intValue()) {
            log.warn(message, entry.getThrown());
        } else {
            log.debug(message, entry.getThrown());
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
