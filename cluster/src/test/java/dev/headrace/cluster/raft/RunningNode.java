package dev.headrace.cluster.raft;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.controller.RoundRobinPlacement;
import dev.headrace.cluster.controller.TopicAdmin;
import dev.headrace.cluster.controller.TopicRequest;
import dev.headrace.cluster.directory.DataDirectory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** The metadata of one node, on real files and a free loopback port. */
record RunningNode(DataDirectory directory, RaftCluster cluster) implements AutoCloseable {
    static RaftCluster.Options options(int raftPort, Map<String, String> settings) {
        var raft = new Endpoint("127.0.0.1", raftPort);
        var addresses = NodeAddresses.of(new Endpoint("127.0.0.1", 1), new Endpoint("127.0.0.1", 2), raft);
        return new RaftCluster.Options("test", settings, null, raft, addresses);
    }

    static RunningNode start(Path root) throws IOException {
        return start(root, options(0, Map.of()));
    }

    static RunningNode start(Path root, RaftCluster.Options options) throws IOException {
        DataDirectory directory = DataDirectory.open(root);
        try {
            return new RunningNode(directory, RaftCluster.start(directory, options));
        } catch (IOException e) {
            directory.close();
            throw e;
        }
    }

    ClusterImage image() {
        return cluster.image();
    }

    TopicAdmin topics() {
        return new TopicAdmin(cluster, new RoundRobinPlacement(), Uuid::randomUuid);
    }

    Topic create(String name) {
        topics().create(List.of(TopicRequest.withDefaults(name)), false)
                .join()
                .get(0)
                .outcome()
                .require();
        return image().topic(name);
    }

    @Override
    public void close() throws IOException {
        try (directory) {
            cluster.close();
        }
    }
}
