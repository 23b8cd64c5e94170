package dev.headrace.client;

import java.net.http.HttpClient;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every thread that a consumer starts, those of its HTTP client too, so that closing it can end them all. */
final class Threads implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Threads.class);
    private static final long END_WITHIN_MS = 5_000;
    private static final long IDLE_SECONDS = 30;

    /** Held while an HTTP client is built in the group below. The group's own lock would keep its threads from starting. */
    private static final Object BUILDING = new Object();

    private static final ThreadGroup HTTP_GROUP = new ThreadGroup("headrace-http");

    private final String memberId;
    private final Set<Thread> started = ConcurrentHashMap.newKeySet();
    private final ExecutorService callPool;
    private final ExecutorService httpPool;
    private final HttpClient http;
    private @Nullable Thread heartbeat;

    Threads(String memberId) {
        this(memberId, null);
    }

    Threads(String memberId, @Nullable Tls tls) {
        this.memberId = memberId;
        this.callPool = pool("call", Calls.AT_ONCE);
        // Host names are resolved here, and one that is slow must not hold up the calls to another.
        this.httpPool = Executors.newCachedThreadPool(task -> thread("http", task));
        this.http = newHttpClient(tls);
    }

    HttpClient http() {
        return http;
    }

    ExecutorService callPool() {
        return callPool;
    }

    /** For renewing a token, which must not wait behind calls. */
    Executor background() {
        return httpPool;
    }

    void startHeartbeat(Runnable loop) {
        heartbeat = thread("heartbeat", loop);
        heartbeat.start();
    }

    void stopHeartbeat() {
        if (heartbeat != null) {
            end(heartbeat);
        }
    }

    private ExecutorService pool(String role, int size) {
        var pool = new ThreadPoolExecutor(
                size, size, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> thread(role, task));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private Thread thread(String role, Runnable task) {
        started.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        // A pool's thread may be started by the HTTP client's, whose group it must not inherit.
        var thread = new Thread(HTTP_GROUP.getParent(), task, "headrace-" + role + "-" + memberId);
        thread.setDaemon(true);
        started.add(thread);
        return thread;
    }

    /**
     * Before Java 21 an HTTP client cannot be closed, and its selector thread lives until a garbage collection. That
     * thread does end when interrupted, and it joins the group of the thread that builds the client, which finds it.
     */
    private HttpClient newHttpClient(@Nullable Tls tls) {
        HttpClient.Builder builder = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .executor(httpPool);
        if (tls != null) {
            builder.sslContext(tls.context()).sslParameters(tls.parameters());
        }
        synchronized (BUILDING) {
            Set<Thread> before = httpThreads();
            HttpClient client = CompletableFuture.supplyAsync(
                            builder::build, task -> new Thread(HTTP_GROUP, task).start())
                    .join();
            httpThreads().stream()
                    .filter(thread ->
                            !before.contains(thread) && thread.getName().startsWith("HttpClient-"))
                    .forEach(started::add);
            return client;
        }
    }

    private static Set<Thread> httpThreads() {
        Thread[] threads = new Thread[HTTP_GROUP.activeCount() + 8];
        return Set.of(Arrays.copyOf(threads, HTTP_GROUP.enumerate(threads)));
    }

    @Override
    public void close() {
        callPool.shutdownNow();
        httpPool.shutdownNow();
        if (http instanceof AutoCloseable) {
            try {
                HttpClient.class.getMethod("shutdownNow").invoke(http);
            } catch (ReflectiveOperationException e) {
                LOG.warn("Could not shut down the HTTP client of {}", memberId, e);
            }
        }
        started.forEach(Threads::end);
    }

    private static void end(Thread thread) {
        thread.interrupt();
        try {
            thread.join(END_WITHIN_MS);
        } catch (InterruptedException e) {
            // The caller does not want to wait. The thread has been told, and ends by itself.
            Thread.currentThread().interrupt();
        }
    }
}
