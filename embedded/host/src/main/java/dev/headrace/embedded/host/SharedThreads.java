package dev.headrace.embedded.host;

import dev.headrace.cluster.raft.RatisThreads;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** The threads that the server's libraries keep for all nodes together. */
public final class SharedThreads {
    private static final long LIMIT_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long POLL_MS = 20;

    private SharedThreads() {}

    /** Only while no node runs, and in the nodes' thread group. Netty's and gRPC's end by themselves, a second after their last task. */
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
     * A thread's last act may be to start another. So this takes one list of them, where {@code getAllStackTraces} would drop
     * the first once it has ended, and lack the second.
     */
    private static List<Thread> others() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        var threads = new Thread[2 * root.activeCount() + 100];
        return Arrays.stream(threads, 0, root.enumerate(threads))
                .filter(SharedThreads::isTheServers)
                .filter(thread -> !thread.equals(Thread.currentThread()) && !isTheJdks(thread))
                .toList();
    }

    /**
     * No one sign is enough. A thread has no context class loader while it starts Netty's global one, nor has that one; and
     * one that a timer of the JDK has started is in that timer's group. A thread that has just ended is in none.
     */
    private static boolean isTheServers(Thread thread) {
        ClassLoader server = SharedThreads.class.getClassLoader();
        ThreadGroup group = thread.getThreadGroup();
        return group == null
                || group.equals(Thread.currentThread().getThreadGroup())
                || thread.getClass().getClassLoader() == server
                || thread.getContextClassLoader() == server;
    }

    /** The JDK starts these on first use, from whichever thread that is, and keeps them. */
    private static boolean isTheJdks(Thread thread) {
        return thread.getName().equals("CompletableFutureDelayScheduler")
                || thread.getName().startsWith("ForkJoinPool.commonPool");
    }
}
