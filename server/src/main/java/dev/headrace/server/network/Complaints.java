package dev.headrace.server.network;

import dev.headrace.protocol.Text;
import java.net.SocketAddress;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs why connections were turned away. Peers and clients retry for ever, so each reason appears once a minute. */
public final class Complaints {
    private static final Logger LOG = LoggerFactory.getLogger(Complaints.class);
    private static final long PERIOD_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** Further reasons within a period are logged only at the debug level. */
    private static final int MAX_REASONS = 16;

    private final String kind;
    private final Set<String> given = new HashSet<>();
    private long periodStartNanos = System.nanoTime();

    /** The kind completes "the ... connection". */
    public Complaints(String kind) {
        this.kind = kind;
    }

    public synchronized void about(SocketAddress peer, String reason) {
        if (System.nanoTime() - periodStartNanos > PERIOD_NANOS) {
            periodStartNanos = System.nanoTime();
            given.clear();
        }
        String line = "Rejected the " + kind + " connection with " + Text.escape(String.valueOf(peer)) + ": " + reason;
        if (given.size() < MAX_REASONS && given.add(reason)) {
            LOG.warn(line);
        } else {
            LOG.debug(line);
        }
    }
}
