package dev.headrace.server.network;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Broken connections are routine, so they are logged only on request. One logger lets one setting show them all. A dead
 * peer is dialled many times a second, so each kind gets one trace a second, and the others are counted.
 */
public final class ConnectionErrors {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionErrors.class);
    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final Map<String, Pace> PACES = new ConcurrentHashMap<>();

    private ConnectionErrors() {}

    /** The kind is a constant that completes "The ... connection". Any thread may call this. */
    public static void trace(String kind, @Nullable Object address, Throwable cause) {
        if (LOG.isDebugEnabled()) {
            PACES.computeIfAbsent(kind, unused -> new Pace()).trace(kind, address, cause);
        }
    }

    private static final class Pace {
        private long nextNanos = System.nanoTime();
        private long skipped;

        synchronized void trace(String kind, @Nullable Object address, Throwable cause) {
            if (System.nanoTime() - nextNanos < 0) {
                skipped++;
                return;
            }
            String others = skipped == 0 ? "" : ", as did " + skipped + " more since the last trace";
            LOG.debug("The {} connection with {} failed{}", kind, address, others, cause);
            nextNanos = System.nanoTime() + INTERVAL_NANOS;
            skipped = 0;
        }
    }
}
