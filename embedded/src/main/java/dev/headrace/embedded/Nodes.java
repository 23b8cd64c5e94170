package dev.headrace.embedded;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts and stops the nodes of one cluster, and owns all that they use. Any thread may call it, one at a time. */
final class Nodes {
    private final Map<String, String> settings;
    private final Duration startTimeout;
    private final FreePorts freePorts;
    private final List<EmbeddedNode> all = new ArrayList<>();
    private final Map<EmbeddedNode, AutoCloseable> running = new HashMap<>();
    private final Host host;
    private @Nullable Path directory;
    private boolean closed;

    Nodes(Map<String, String> settings, Duration startTimeout, FreePorts freePorts) throws IOException {
        this.settings = settings;
        this.startTimeout = startTimeout;
        this.freePorts = freePorts;
        host = Host.acquire();
    }

    /** A port of 0 stands for a free one. */
    synchronized void add(int clientPort) throws IOException {
        if (directory == null) {
            directory = Files.createTempDirectory("headrace-");
        }
        int id = all.size() + 1;
        var ports = List.of(clientPort == 0 ? freePorts.take() : clientPort, freePorts.take(), freePorts.take());
        all.add(new EmbeddedNode(this, id, ports, directory.resolve("node-" + id)));
    }

    synchronized List<EmbeddedNode> all() {
        return List.copyOf(all);
    }

    synchronized boolean isRunning(EmbeddedNode node) {
        return running.containsKey(node);
    }

    /** All at once, since each may wait for the others. */
    synchronized void start(List<EmbeddedNode> nodes) {
        if (closed) {
            throw new IllegalStateException("This cluster is closed, and its files are gone. Start another.");
        }
        List<Integer> seedPorts = all.size() == 1
                ? List.of()
                : all.stream().map(node -> node.ports().get(1)).toList();
        var giveUp = new CompletableFuture<Void>();
        var starts = new LinkedHashMap<EmbeddedNode, Call<AutoCloseable>>();
        for (EmbeddedNode node : nodes) {
            if (!isRunning(node)) {
                starts.put(node, host.start(node.dataDirectory(), node.ports(), seedPorts, settings, giveUp));
            }
        }
        IllegalStateException failure = awaitFirstFailure(starts);
        if (failure != null) {
            giveUp.complete(null);
        }
        for (var start : starts.entrySet()) {
            try {
                running.put(start.getKey(), start.getValue().await());
            } catch (IllegalStateException e) {
                failure = withSuppressed(failure, e);
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private @Nullable IllegalStateException awaitFirstFailure(Map<EmbeddedNode, Call<AutoCloseable>> starts) {
        var failed = new CompletableFuture<Void>();
        CompletableFuture<?>[] outcomes = starts.entrySet().stream()
                .map(start -> start.getValue().result().whenComplete((node, cause) -> {
                    if (cause != null) {
                        failed.completeExceptionally(new IllegalStateException(
                                start.getKey() + " did not start: " + cause.getMessage(), cause));
                    }
                }))
                .toArray(CompletableFuture[]::new);
        try {
            CompletableFuture.anyOf(failed, CompletableFuture.allOf(outcomes).exceptionally(seen -> failed.join()))
                    .get(startTimeout.toMillis(), TimeUnit.MILLISECONDS);
            return null;
        } catch (ExecutionException e) {
            return (IllegalStateException) e.getCause();
        } catch (TimeoutException e) {
            return new IllegalStateException(
                    "Not ready after " + startTimeout.toMillis() + " ms: " + starts.keySet() + ". A node needs a"
                            + " majority of its cluster, so start stopped nodes together, with startNodes(). On a slow"
                            + " machine, raise startTimeout.",
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return new IllegalStateException("Interrupted while starting " + starts.keySet(), e);
        }
    }

    synchronized void stop(List<EmbeddedNode> nodes) {
        List<Call<AutoCloseable>> stops = new ArrayList<>();
        for (EmbeddedNode node : nodes) {
            AutoCloseable server = running.remove(node);
            if (server != null) {
                stops.add(host.stop(server));
            }
        }
        IllegalStateException failure = null;
        for (Call<AutoCloseable> stop : stops) {
            try {
                stop.await();
            } catch (IllegalStateException e) {
                failure = withSuppressed(failure, e);
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private static IllegalStateException withSuppressed(
            @Nullable IllegalStateException first, IllegalStateException next) {
        if (first == null) {
            return next;
        }
        first.addSuppressed(next);
        return first;
    }

    synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        try (freePorts) {
            try {
                stop(all);
            } finally {
                host.release();
            }
        } finally {
            deleteFiles();
        }
    }

    private void deleteFiles() {
        if (directory == null) {
            return;
        }
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot delete " + directory, e);
        }
    }
}
