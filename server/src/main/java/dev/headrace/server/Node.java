package dev.headrace.server;

import dev.headrace.cluster.Endpoint;
import dev.headrace.storage.JournaledStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A running Headrace node. */
public final class Node implements AutoCloseable {
    /** Recovers the records in a directory. A test can put them on another disk. */
    interface StoreOpener {
        JournaledStore open(Path directory) throws IOException;
    }

    private final int id;
    private final Endpoint clientAddress;
    private final Ports ports;
    private final Teardown teardown;

    Node(int id, Endpoint clientAddress, Ports ports, Teardown teardown) {
        this.id = id;
        this.clientAddress = clientAddress;
        this.ports = ports;
        this.teardown = teardown;
    }

    /** Returns once the node serves Kafka clients. */
    public static Node start(NodeConfig config) throws StartupException {
        return start(config, new CompletableFuture<Void>());
    }

    /** The same, but once {@code stop} completes, a start that waits for other nodes is undone and fails. */
    public static Node start(NodeConfig config, CompletableFuture<?> stop) throws StartupException {
        StoreOpener stores = directory -> JournaledStore.open(directory, NodeSettings.storeOptions(config.settings()));
        return new Startup(config, stores, stop).run();
    }

    static Node start(NodeConfig config, StoreOpener stores) throws StartupException {
        return new Startup(config, stores, new CompletableFuture<Void>()).run();
    }

    public int id() {
        return id;
    }

    /** What clients are told to connect to. It serves HTTP too. */
    public Endpoint clientAddress() {
        return clientAddress;
    }

    /** The ports that were bound. */
    public Ports ports() {
        return ports;
    }

    /** After {@link #close}: why not everything could be synced, or null if it was. */
    public @Nullable String stopFailure() {
        return teardown.failure();
    }

    /** Hands over, answers the requests under way, syncs, and releases everything. It may be called again, and from any thread. */
    @Override
    public void close() {
        teardown.run();
    }
}
