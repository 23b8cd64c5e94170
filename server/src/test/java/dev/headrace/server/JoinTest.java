package dev.headrace.server;

import static dev.headrace.server.TestCluster.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.cluster.Endpoint;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole nodes joining a cluster that runs. */
class JoinTest {
    private static final Map<String, String> SMALL = Map.of("offsets.topic.num.partitions", "1");

    @TempDir
    Path root;

    @Test
    void aLoneNodeGrowsWithoutARestart() throws Exception {
        try (var cluster = TestCluster.start(root, 1, SMALL);
                Admin admin = cluster.admin()) {
            refusesWhatCannotJoin(cluster, cluster.reserve(1));
            cluster.start(2);
            cluster.start(cluster.reserve(2));

            assertThat(List.of(cluster.awaitReady(2).id(), cluster.awaitReady(3).id()))
                    .containsExactly(2, 3);
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(admin.describeMetadataQuorum()
                                    .quorumInfo()
                                    .get()
                                    .voters())
                            .extracting(QuorumInfo.ReplicaState::replicaId)
                            .containsExactly(1, 2, 3));
        }
    }

    private void refusesWhatCannotJoin(TestCluster cluster, int id) {
        cluster.launch(id, options -> options.clusterName("other"));
        assertThat(cluster.awaitRefusal(id)).contains("--cluster-name is 'headrace' in the cluster and 'other'");

        var clientPort = new Endpoint("127.0.0.1", cluster.ports(1).client());
        cluster.launch(id, options -> options.join(List.of(clientPort)));
        assertThat(cluster.awaitRefusal(id)).contains(clientPort + " in --join", "it is a client port");

        cluster.launch(id, options -> options.peerAdvertise(cluster.seed(1)));
        assertThat(cluster.awaitRefusal(id)).contains("is that of node 1, which is running");

        cluster.launch(id, options -> options.seeds(List.of(cluster.seed(1))));
        assertThat(cluster.awaitRefusal(id)).contains("Both --seeds and --join");

        cluster.launch(id, options -> options.raftPort(0));
        assertThat(cluster.awaitRefusal(id)).contains("With --join", "--raft-port");
        assertThat(cluster.directory(id).resolve("founding")).doesNotExist();
        assertThat(cluster.directory(id).resolve("metadata")).isEmptyDirectory();
    }
}
