package dev.headrace.embedded.host;

import dev.headrace.cluster.raft.RatisThreads;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** The threads that the server's libraries keep for all nodes together. */
public final class SharedThreads {
    private static final long LIMIT_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long POLL_MS = 20;

    private SharedThreads() {}

    /** Only while no node runs. Netty's and gRPC's end by themselves, a second after their last task. */
    public static void end() throws InterruptedException {
        long startNanos = System.nanoTime();
        RatisThreads.endTimers();
        for (List<Thread> left = others(); !left.isEmpty(); left = others()) {
            if (System.nanoTime() - startNanos > LIMIT_NANOS) {
                LoggerFactory.getLogger(SharedThreads.class).warn("These threads have outlived their node: {}", left);
                return;
            }
            left.get(0).join(POLL_MS);
            RatisThreads.endTimers();
        }
    }

    /**
     * An event loop's last act is to start Netty's global thread. If it does so between the JDK's listing of threads and its
     * reading of their stacks, a look shows neither of the two, so finding none counts only the second time.
     */
    private static List<Thread> others() {
        List<Thread> found = look();
        return found.isEmpty() ? look() : found;
    }

    private static List<Thread> look() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(SharedThreads::isTheServers)
                .filter(thread -> !thread.equals(Thread.currentThread()) && !isTheJdks(thread))
                .toList();
    }

    /**
     * Netty's global thread has no context class loader, and the event loop that starts it has none meanwhile. Both are
     * known by their class, which is Netty's own.
     */
    private static boolean isTheServers(Thread thread) {
        ClassLoader server = SharedThreads.class.getClassLoader();
        return thread.getClass().getClassLoader() == server || thread.getContextClassLoader() == server;
    }

    /** The JDK starts these on first use, from whichever thread that is, and keeps them. */
    private static boolean isTheJdks(Thread thread) {
        return thread.getName().equals("CompletableFutureDelayScheduler")
                || thread.getName().startsWith("ForkJoinPool.commonPool");
    }
}
