package dev.headrace.server.network;

import com.sun.management.UnixOperatingSystemMXBean;
import io.netty.channel.Channel;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts connections, in all and by address. It also keeps them to a share of the files that the process may open: were
 * they to take them all, storage could not open a segment, and would stop until a restart. Any thread may use it.
 */
final class ConnectionLimit {
    /** Asking for the system's limit loads many classes, so this many are admitted without. */
    private static final int SURELY_ENOUGH_FILES = 64;

    private final int maxInAll;
    private final int maxPerAddress;
    private final LongSupplier fileShare;
    private final Traffic traffic;
    private final Map<InetAddress, Integer> openByAddress = new HashMap<>();
    private final Complaints complaints = new Complaints("new");
    private int open;

    ConnectionLimit(int maxInAll, int maxPerAddress, LongSupplier fileShare, Traffic traffic) {
        this.maxInAll = maxInAll;
        this.maxPerAddress = maxPerAddress;
        this.fileShare = fileShare;
        this.traffic = traffic;
    }

    static ConnectionLimit forClients(NetworkLimits limits, Traffic traffic) {
        return new ConnectionLimit(
                limits.maxConnections(), limits.maxConnectionsPerAddress(), () -> maxOpenFiles() / 2, traffic);
    }

    /** For a port that clients cannot crowd out, since it has its own share of the files. */
    static ConnectionLimit forOthers(Traffic traffic) {
        return new ConnectionLimit(Integer.MAX_VALUE, Integer.MAX_VALUE, () -> maxOpenFiles() / 8, traffic);
    }

    private static long maxOpenFiles() {
        long max = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getMaxFileDescriptorCount()
                : -1;
        return max > 0 ? max : Long.MAX_VALUE;
    }

    /** Counts the connection until it closes, or closes it and returns false. */
    @SuppressWarnings("FutureReturnValueIgnored") // A close that fails leaves nothing to do.
    synchronized boolean admit(Channel channel, InetAddress from) {
        String obstacle = obstacle(from);
        if (obstacle != null) {
            traffic.refused();
            complaints.about(channel.remoteAddress(), obstacle);
            channel.close();
            return false;
        }
        open++;
        openByAddress.merge(from, 1, Integer::sum);
        channel.closeFuture().addListener(closed -> release(from));
        return true;
    }

    private @Nullable String obstacle(InetAddress from) {
        if (openByAddress.getOrDefault(from, 0) >= maxPerAddress) {
            return "its address has " + maxPerAddress + " open. Have it close some, or raise max.connections.per.ip";
        }
        if (open >= maxInAll) {
            return open + " are open. Raise max.connections";
        }
        if (open >= SURELY_ENOUGH_FILES && open >= fileShare.getAsLong()) {
            return open + " are open. Raise the limit on open files (ulimit -n)";
        }
        return null;
    }

    private synchronized void release(InetAddress from) {
        open--;
        openByAddress.computeIfPresent(from, (address, count) -> count == 1 ? null : count - 1);
    }
}
