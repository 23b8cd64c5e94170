package dev.headrace.server;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.storage.JournaledStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A running Headrace node. */
public final class Node implements AutoCloseable {
    /** Recovers the records in a directory. A test can put them on another disk. */
    interface StoreOpener {
        JournaledStore open(Path directory) throws IOException;
    }

    private final ClusterNode self;
    private final String clusterName;
    private final int nextClientPort;
    private final Ports ports;
    private final Teardown teardown;
    private final NodeHealth health;
    private final CompletableFuture<String> dismissed;

    Node(
            ClusterNode self,
            ClusterImage atStart,
            Ports ports,
            Teardown teardown,
            NodeHealth health,
            CompletableFuture<String> dismissed) {
        this.self = self;
        this.ports = ports;
        this.teardown = teardown;
        this.health = health;
        this.dismissed = dismissed;
        clusterName = atStart.clusterName();
        nextClientPort = atStart.nodes().stream()
                        .flatMap(node -> node.addresses().clients().values().stream())
                        .mapToInt(Endpoint::port)
                        .max()
                        .orElse(0)
                + 1;
    }

    /** Returns once the node serves Kafka clients. */
    public static Node start(NodeConfig config) throws StartupException {
        return start(config, new CompletableFuture<Void>());
    }

    /** The same, but once {@code stop} completes, a start that waits for other nodes is undone and fails. */
    public static Node start(NodeConfig config, CompletableFuture<?> stop) throws StartupException {
        StoreOpener stores = directory -> JournaledStore.open(directory, NodeSettings.storeOptions(config.settings()));
        return start(config, stores, stop);
    }

    static Node start(NodeConfig config, StoreOpener stores) throws StartupException {
        return start(config, stores, new CompletableFuture<Void>());
    }

    static Node start(NodeConfig config, StoreOpener stores, CompletableFuture<?> stop) throws StartupException {
        while (true) {
            Node node = new Startup(config, stores, stop).run();
            if (node != null) {
                return node;
            }
        }
    }

    public int id() {
        return self.id();
    }

    /** What the default listener's clients are told to connect to. */
    public Endpoint clientAddress() {
        return clientAddress(NodeAddresses.DEFAULT_LISTENER);
    }

    public Endpoint clientAddress(String listener) {
        return Objects.requireNonNull(self.clientEndpoint(listener), listener);
    }

    /** What another node gives to {@code --join}. */
    public Endpoint peerAddress() {
        return self.addresses().peer();
    }

    public String clusterName() {
        return clusterName;
    }

    /** A client port that no member had when this node started. */
    public int nextClientPort() {
        return nextClientPort;
    }

    /**
     * Completes, with the cause and the remedy, once the node has closed itself because it must not run: its cluster
     * has forgotten or replaced it, say. A node that is removed does not close.
     */
    public CompletableFuture<String> whenDismissed() {
        return dismissed.copy();
    }

    /** What {@code /readyz} would give as its reason to fail, or null if it would pass. */
    public @Nullable String whyUnready() {
        return health.whyUnready().orElse(null);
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
