package dev.headrace.embedded;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;

/** One node of an {@link EmbeddedHeadrace}. It keeps its ports and its records while it is stopped. */
public final class EmbeddedNode {
    private final Nodes all;
    private final int id;
    private final List<Integer> ports;
    private final Path dataDirectory;

    EmbeddedNode(Nodes all, int id, List<Integer> ports, Path dataDirectory) {
        this.all = all;
        this.id = id;
        this.ports = ports;
        this.dataDirectory = dataDirectory;
    }

    /** {@return the id by which Kafka clients know this node} */
    public int id() {
        return id;
    }

    /** {@return where Kafka clients reach this node, as {@code HOST:PORT}} */
    public String address() {
        return FreePorts.LOOPBACK + ":" + ports.get(0);
    }

    /** {@return the root of this node's HTTP API} */
    public URI httpUri() {
        return URI.create("http://" + address() + "/");
    }

    /** {@return where this node keeps its files, until the cluster is closed} */
    public Path dataDirectory() {
        return dataDirectory;
    }

    /** {@return whether this node has been started, and not stopped since} */
    public boolean isRunning() {
        return all.isRunning(this);
    }

    /** Hands this node's leaderships over and stops it, as SIGTERM would. Does nothing if it is stopped. */
    public void stop() {
        all.stop(List.of(this));
    }

    /**
     * Starts this node, and returns once its replicas have caught up. Does nothing if it is running. A node needs a
     * majority of its cluster, so after stopping most of them use {@link EmbeddedHeadrace#startNodes()}.
     *
     * @throws IllegalStateException if it cannot start, or is not ready in time
     */
    public void start() {
        all.start(List.of(this));
    }

    /** Stops this node and starts it again. */
    public void restart() {
        stop();
        start();
    }

    /** For clients, peers and Raft, in that order. */
    List<Integer> ports() {
        return ports;
    }

    @Override
    public String toString() {
        return "Headrace node " + id + " at " + address();
    }
}
