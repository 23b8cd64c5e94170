package dev.headrace.server.network;

import com.sun.management.UnixOperatingSystemMXBean;
import io.netty.channel.Channel;
import java.lang.management.ManagementFactory;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps connections to a share of the files that the process may open. Were they to take them all, storage could not
 * open a segment, and would stop until a restart. Any thread may use it.
 */
final class ConnectionLimit {
    /** Asking for the system's limit loads many classes, so this many are admitted without. */
    static final int ALWAYS_ADMITTED = 64;

    private static final Logger LOG = LoggerFactory.getLogger(ConnectionLimit.class);

    private final LongSupplier limit;
    private int open;
    private boolean warned;

    ConnectionLimit(LongSupplier limit) {
        this.limit = limit;
    }

    static long maxOpenFiles() {
        long max = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getMaxFileDescriptorCount()
                : -1;
        return max > 0 ? max : Long.MAX_VALUE;
    }

    /** Counts the connection until it closes, or closes it and returns false. */
    @SuppressWarnings("FutureReturnValueIgnored") // A close that fails leaves nothing to do.
    synchronized boolean admit(Channel channel) {
        if (open >= ALWAYS_ADMITTED && open >= limit.getAsLong()) {
            if (!warned) {
                warned = true;
                LOG.warn(
                        "Turning connections away at {} while {} are open. Raise the limit on open files (ulimit -n).",
                        channel.localAddress(),
                        open);
            }
            channel.close();
            return false;
        }
        open++;
        channel.closeFuture().addListener(closed -> release());
        return true;
    }

    private synchronized void release() {
        open--;
        warned &= open >= ALWAYS_ADMITTED;
    }
}
