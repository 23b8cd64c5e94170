package dev.headrace.embedded.host;

import dev.headrace.cluster.Endpoint;
import dev.headrace.server.Node;
import dev.headrace.server.NodeConfig;
import dev.headrace.server.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** One run of a node, from its start to its stop. */
public final class HostedNode implements AutoCloseable {
    private static final String LOOPBACK = "127.0.0.1";
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final Node node;

    private HostedNode(Node node) {
        this.node = node;
    }

    /**
     * Returns once the node is ready, as {@code /readyz} means it.
     *
     * @param ports for clients, peers and Raft, in that order
     * @param seedPorts the peer port of every node; none for a node that is alone
     * @param giveUp ends every wait for other nodes
     */
    public static AutoCloseable start(
            Path dataDir,
            List<Integer> ports,
            List<Integer> seedPorts,
            Map<String, String> settings,
            CompletableFuture<?> giveUp)
            throws StartupException {
        NodeConfig.Builder config = NodeConfig.builder()
                .dataDir(dataDir)
                .bind(LOOPBACK)
                .port(ports.get(0))
                .peerPort(ports.get(1))
                .raftPort(ports.get(2))
                .seeds(seedPorts.stream()
                        .map(port -> new Endpoint(LOOPBACK, port))
                        .toList());
        settings.forEach(config::set);
        Node node = Node.start(config.build(), giveUp);
        for (String why = node.whyUnready(); why != null; why = node.whyUnready()) {
            if (giveUp.isDone()) {
                node.close();
                throw new StartupException(why);
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
        return new HostedNode(node);
    }

    @Override
    public void close() throws IOException {
        node.close();
        if (node.stopFailure() != null) {
            throw new IOException("The node stopped without a last sync. " + node.stopFailure());
        }
    }
}
