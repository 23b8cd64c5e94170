package dev.headrace.server.metrics;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * A node's metrics. It costs nothing until the first scrape, which starts the metrics thread and loads Micrometer.
 * Any thread may call it.
 */
public final class Metrics implements AutoCloseable {
    public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final List<MetricSource> sources = new CopyOnWriteArrayList<>();
    private final ExecutorService thread = Executors.newSingleThreadExecutor(task -> {
        var created = new Thread(task, "headrace-metrics");
        created.setDaemon(true);
        return created;
    });

    /** The scrape that has not begun yet. Callers share it, so at most one runs and one waits. */
    private @Nullable CompletableFuture<String> next;

    private boolean scraped;

    /** Owned by the metrics thread. */
    private @Nullable Exposition exposition;

    /** Adds a source, which is read from the next scrape on. */
    public void add(MetricSource source) {
        sources.add(source);
    }

    /** Drops every source that has been added. */
    public void clear() {
        sources.clear();
    }

    /** The metrics in Prometheus's text format, all read after this call. Does not block. */
    public synchronized CompletableFuture<String> scrape() {
        if (thread.isShutdown()) {
            return CompletableFuture.failedFuture(new IllegalStateException("The node has stopped"));
        }
        if (next == null) {
            scraped = true;
            next = CompletableFuture.supplyAsync(this::read, thread);
        }
        return next.copy();
    }

    private String read() {
        synchronized (this) {
            next = null;
        }
        if (exposition == null) {
            exposition = new Exposition();
        }
        return exposition.scrape(sources);
    }

    @Override
    public synchronized void close() {
        if (scraped && !thread.isShutdown()) {
            thread.execute(() -> {
                if (exposition != null) {
                    exposition.close();
                }
            });
        }
        thread.shutdown();
    }
}
