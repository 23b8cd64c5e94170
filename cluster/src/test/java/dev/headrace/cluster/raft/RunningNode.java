package dev.headrace.cluster.raft;

import static org.awaitility.Awaitility.await;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.controller.Forming;
import dev.headrace.cluster.controller.LeastLoadedPlacement;
import dev.headrace.cluster.controller.TopicAdmin;
import dev.headrace.cluster.controller.TopicRequest;
import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.cluster.directory.Identity;
import dev.headrace.cluster.forming.Founding;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;

/** The metadata log of one node, on real files and a loopback port. */
record RunningNode(DataDirectory directory, RatisLog log) implements Cluster, AutoCloseable {
    /** Makes the directory that of a lone voter, unless it has a cluster. */
    static void found(Path root) throws IOException {
        try (var directory = DataDirectory.open(root)) {
            if (directory.founding() == null) {
                directory.found(founding(List.of(founder(1, directory.identity().directoryId(), 0))));
            }
        }
    }

    /** Starts a lone voter on any free port, and waits until it leads. */
    static RunningNode start(Path root) throws IOException {
        found(root);
        RunningNode node = open(root, 0);
        await().pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofMinutes(1))
                .until(() -> node.log.leadership().leading() && node.image().isFormed());
        if (node.directory.identity().membership() == null) {
            node.directory.join(new Identity.Membership(node.image().clusterId(), 1));
        }
        return node;
    }

    /** Starts a node that has its founding, and waits for nothing. */
    static RunningNode open(Path root, int port) throws IOException {
        DataDirectory directory = DataDirectory.open(root);
        try {
            return new RunningNode(
                    directory,
                    RatisLog.start(
                            directory,
                            StoredMetadata.read(directory),
                            new Endpoint("127.0.0.1", port),
                            Map.of(),
                            null));
        } catch (IOException e) {
            directory.close();
            throw e;
        }
    }

    static ClusterNode founder(int id, Uuid directoryId, int raftPort) {
        var unused = new Endpoint("127.0.0.1", 0);
        var addresses = NodeAddresses.of(unused, unused, new Endpoint("127.0.0.1", raftPort));
        return new ClusterNode(id, 0, directoryId, null, addresses, FormatLevels.SUPPORTED);
    }

    static Founding founding(List<ClusterNode> founders) {
        return Founding.of(Forming.decide("test", Map.of(), founders, Uuid::randomUuid));
    }

    @Override
    public int localNodeId() {
        return directory
                .founding()
                .founderWith(directory.identity().directoryId())
                .id();
    }

    @Override
    public ClusterImage image() {
        return log.image();
    }

    @Override
    public Subscription subscribe(Listener listener) {
        return log.subscribe(listener);
    }

    @Override
    public <R> CompletableFuture<R> submit(Command<R> command) {
        return log.append(command).thenApply(MetadataLog.Committed::reply);
    }

    TopicAdmin topics() {
        return new TopicAdmin(this, new LeastLoadedPlacement(), Uuid::randomUuid);
    }

    Topic create(String name) {
        topics().create(List.of(TopicRequest.withDefaults(name)), InMemoryCluster.operatorOf(this))
                .join()
                .get(0)
                .outcome()
                .require();
        return image().topic(name);
    }

    @Override
    public void close() throws IOException {
        try (directory) {
            log.close();
        }
    }
}
