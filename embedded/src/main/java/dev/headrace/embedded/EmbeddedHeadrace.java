package dev.headrace.embedded;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * The real Headrace server, as one node or several, inside this JVM and on loopback.
 *
 * <pre>{@code
 * try (var broker = EmbeddedHeadrace.start()) {
 *     properties.put("bootstrap.servers", broker.bootstrapServers());
 * }
 * }</pre>
 *
 * <p>It has its own copy of every library that it uses, so the test may have any version of them. Any thread may call it.
 */
public final class EmbeddedHeadrace implements AutoCloseable {
    private final Nodes nodes;

    private EmbeddedHeadrace(Nodes nodes) {
        this.nodes = nodes;
    }

    /** {@return one node with default settings, on a free port and ready for clients} */
    public static EmbeddedHeadrace start() {
        return builder().start();
    }

    /** {@return a builder, for several nodes, chosen ports or settings} */
    public static Builder builder() {
        return new Builder();
    }

    /** {@return the value for a client's {@code bootstrap.servers}} It names every node, running or not. */
    public String bootstrapServers() {
        return nodes().stream().map(EmbeddedNode::address).collect(Collectors.joining(","));
    }

    /** {@return the root of the first node's HTTP API} */
    public URI httpUri() {
        return node(1).httpUri();
    }

    /** {@return every node, in the order of their ids} */
    public List<EmbeddedNode> nodes() {
        return nodes.all();
    }

    /**
     * {@return the node that Kafka clients know by this id}
     *
     * @param id from 1
     */
    public EmbeddedNode node(int id) {
        List<EmbeddedNode> all = nodes();
        if (id < 1 || id > all.size()) {
            throw new IllegalArgumentException("There is no node " + id + ". Give an id from 1 to " + all.size() + ".");
        }
        return all.get(id - 1);
    }

    /** Stops every node, and keeps their ports and records. */
    public void stopNodes() {
        nodes.stop(nodes());
    }

    /**
     * Starts every stopped node at once, and returns when all are ready.
     *
     * @throws IllegalStateException if one cannot start, or is not ready in time
     */
    public void startNodes() {
        nodes.start(nodes());
    }

    /** Stops every node, ends their threads and deletes their files. It may be called again. */
    @Override
    public void close() {
        nodes.close();
    }

    @Override
    public String toString() {
        return "Headrace at " + bootstrapServers();
    }

    /** What to start. One builder can start any number of clusters. */
    public static final class Builder {
        private static final int MAX_NODES = 32;
        private static final int MAX_PORT = 65_535;

        /** A test's group mostly has one member, which should not wait for others. */
        private final Map<String, String> settings = new HashMap<>(Map.of("group.initial.rebalance.delay.ms", "0"));

        private int count;
        private List<Integer> ports = List.of();
        private Duration startTimeout = Duration.ofMinutes(2);

        private Builder() {}

        /**
         * Sets how many nodes form the cluster. By default there is one, or one for each of {@link #ports}.
         *
         * @param count from 1 to 32
         * @return this builder
         */
        public Builder nodes(int count) {
            if (count < 1 || count > MAX_NODES) {
                throw new IllegalArgumentException("nodes is " + count + ". Give 1 to " + MAX_NODES + ".");
            }
            this.count = count;
            return this;
        }

        /**
         * Sets the ports for clients. By default they are free ones.
         *
         * @param ports one for each node, where 0 stands for a free one
         * @return this builder
         */
        public Builder ports(int... ports) {
            List<Integer> given = Arrays.stream(ports).boxed().toList();
            for (int port : given) {
                if (port < 0 || port > MAX_PORT || (port != 0 && Collections.frequency(given, port) > 1)) {
                    throw new IllegalArgumentException("ports is " + given + ". Give each node its own, from 1 to "
                            + MAX_PORT + ", or 0 for a free one.");
                }
            }
            this.ports = given;
            return this;
        }

        /**
         * Gives every node a setting, as {@code headrace start --set} does.
         *
         * @param name that of a node or cluster setting, such as {@code num.partitions}
         * @param value its text
         * @return this builder
         */
        public Builder set(String name, String value) {
            settings.put(Objects.requireNonNull(name, "name"), Objects.requireNonNull(value, "value"));
            return this;
        }

        /**
         * Sets how long a start may take. By default it is two minutes.
         *
         * @param limit above zero
         * @return this builder
         */
        public Builder startTimeout(Duration limit) {
            if (limit.isNegative() || limit.isZero()) {
                throw new IllegalArgumentException("startTimeout is " + limit + ". Give a time above zero.");
            }
            startTimeout = limit;
            return this;
        }

        /**
         * Starts the nodes in a new temporary directory.
         *
         * @return the cluster, ready for clients
         * @throws IllegalStateException if a setting is refused or a port is taken. Nothing is left behind
         */
        public EmbeddedHeadrace start() {
            if (count != 0 && !ports.isEmpty() && ports.size() != count) {
                throw new IllegalArgumentException(
                        "There are " + count + " nodes and " + ports.size() + " ports. Give one port for each node.");
            }
            try {
                return start(new Nodes(Map.copyOf(settings), startTimeout, new FreePorts(ports)));
            } catch (IOException e) {
                throw new UncheckedIOException(
                        "Headrace did not start: " + e + ". Check that java.io.tmpdir can be written and has room.", e);
            }
        }

        private EmbeddedHeadrace start(Nodes nodes) throws IOException {
            try {
                for (int port : ports.isEmpty() ? Collections.nCopies(Math.max(1, count), 0) : ports) {
                    nodes.add(port);
                }
                nodes.start(nodes.all());
                return new EmbeddedHeadrace(nodes);
            } catch (IOException | RuntimeException e) {
                try {
                    nodes.close();
                } catch (RuntimeException also) {
                    e.addSuppressed(also);
                }
                throw e;
            }
        }
    }
}
