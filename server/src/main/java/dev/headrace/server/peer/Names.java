package dev.headrace.server.peer;

import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Resolves host names on threads that may block, and that exist only meanwhile. Any thread may call it. */
public final class Names implements AutoCloseable {
    private static final long TIMEOUT_MS = 3_000;
    private static final long IDLE_SECONDS = 10;

    /** A look-up beyond this many at once fails. */
    private static final int MAX_LOOKUPS = 64;

    private final ThreadPoolExecutor threads = new ThreadPoolExecutor(
            0,
            MAX_LOOKUPS,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            new DefaultThreadFactory("headrace-names", true));

    Names() {}

    /** Gives at least one address, or fails within a few seconds. */
    public CompletableFuture<List<InetAddress>> resolve(String host) {
        InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
        if (literal != null) {
            return CompletableFuture.completedFuture(List.of(literal));
        }
        var addresses = new CompletableFuture<List<InetAddress>>();
        try {
            threads.execute(() -> {
                try {
                    addresses.complete(List.of(InetAddress.getAllByName(host)));
                } catch (UnknownHostException e) {
                    addresses.completeExceptionally(e);
                }
            });
        } catch (RejectedExecutionException e) {
            addresses.completeExceptionally(e);
        }
        return addresses.orTimeout(TIMEOUT_MS, TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        threads.shutdown();
    }
}
