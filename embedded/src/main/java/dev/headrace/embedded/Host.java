package dev.headrace.embedded;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The way into the server's class loader. A JVM has one, so that only its first start is cold. Any thread may call it. */
final class Host {
    private static final String PACKAGE = "dev.headrace.embedded.host.";

    private static @Nullable NestedJars loader;
    private static int users;

    private final ClassLoader server;

    private Host(ClassLoader server) {
        this.server = server;
    }

    static synchronized Host acquire() throws IOException {
        if (loader == null) {
            loader = NestedJars.open();
        }
        users++;
        return new Host(loader);
    }

    /** The last user ends the threads that the server's libraries share among nodes. */
    void release() {
        synchronized (Host.class) {
            if (--users == 0) {
                run(
                                "end",
                                () -> server.loadClass(PACKAGE + "SharedThreads")
                                        .getMethod("end")
                                        .invoke(null))
                        .await();
            }
        }
    }

    Call<AutoCloseable> start(
            Path dataDir,
            List<Integer> ports,
            List<Integer> seedPorts,
            Map<String, String> settings,
            CompletableFuture<?> giveUp) {
        return run("start", () -> (AutoCloseable) server.loadClass(PACKAGE + "HostedNode")
                .getMethod("start", Path.class, List.class, List.class, Map.class, CompletableFuture.class)
                .invoke(null, dataDir, ports, seedPorts, settings, giveUp));
    }

    Call<AutoCloseable> stop(AutoCloseable node) {
        return run("stop", () -> {
            node.close();
            return node;
        });
    }

    private <T> Call<T> run(String name, Callable<T> task) {
        return new Call<>("headrace-embedded-" + name, server, task);
    }
}
