package dev.headrace.protocol.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.core.AppenderBase;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Runs a target, and adds the properties that all share: it allocates no more than it may, and logs no bug. */
public final class Trial implements AutoCloseable {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final FuzzTarget target;
    private final Thread thread = Thread.currentThread();
    private final Logger logger = (Logger) LoggerFactory.getLogger("dev.headrace");
    private final Level levelBefore = logger.getLevel();
    private final List<AssertionError> bugs = new ArrayList<>();
    private final AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            if (Thread.currentThread().equals(thread) && event.getThrowableProxy() instanceof ThrowableProxy thrown) {
                bugs.add(new AssertionError("Logged: " + event.getFormattedMessage(), thrown.getThrowable()));
            }
        }
    };

    Trial(FuzzTarget target) {
        this.target = target;
        appender.start();
        logger.addAppender(appender);
        logger.setAdditive(false);
        logger.setLevel(Level.WARN);
    }

    /** For a test that keeps a finding. */
    public static void check(FuzzTarget target, byte[] input) throws Exception {
        try (var trial = new Trial(target)) {
            trial.run(input);
        }
    }

    void run(byte[] input) throws Exception {
        long allowedBytes = target.allowedBytes(input);
        // The first input to take a path also pays for loading its classes.
        if (allocatedBytes(input) > allowedBytes) {
            assertThat(allocatedBytes(input)).as("bytes allocated").isLessThanOrEqualTo(allowedBytes);
        }
    }

    private long allocatedBytes(byte[] input) throws Exception {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        bugs.clear();
        try {
            target.run(input.clone());
        } catch (AssertionError effect) {
            bugs.forEach(effect::addSuppressed);
            throw effect;
        }
        if (!bugs.isEmpty()) {
            throw bugs.get(0);
        }
        return THREADS.getCurrentThreadAllocatedBytes() - before;
    }

    @Override
    public void close() {
        logger.detachAppender(appender);
        logger.setAdditive(true);
        logger.setLevel(levelBefore);
    }
}
