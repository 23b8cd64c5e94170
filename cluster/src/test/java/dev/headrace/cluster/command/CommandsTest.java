package dev.headrace.cluster.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.controller.Forming;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class CommandsTest {
    private final InMemoryCluster cluster = new InMemoryCluster();

    private <R> R commit(Command<R> command) {
        return cluster.submit(command).join();
    }

    private CreateTopics creation(String name) {
        return new CreateTopics(
                List.of(new NewTopic(cluster.freshId(), name, false, true, Map.of(), List.of(List.of(1)))), 100);
    }

    @Test
    void aRepeatChangesNothing() {
        Topic topic = cluster.createTopic("orders", 1);
        List<Command<?>> commands = List.of(
                Forming.decide("other", Map.of(), List.of(InMemoryCluster.node(1, 0)), cluster::freshId),
                new RegisterNode(InMemoryCluster.node(1, 2), true),
                creation("new"),
                new AddPartitions(topic.id(), 1, List.of(List.of(1)), 100),
                new AlterTopicSettings(topic.id(), Map.of(), Map.of("retention.ms", "1")),
                new AlterClusterSettings(Map.of(), Map.of("num.partitions", "2")),
                new GiveUpLeaderships(1, 2),
                new DeleteTopics(List.of(topic.id())));

        for (Command<?> command : commands) {
            ClusterImage before = cluster.image();
            commit(command);
            ClusterImage once = cluster.image();
            commit(command);

            assertThat(once.equals(before)).as("%s did nothing", command).isEqualTo(command instanceof FormCluster);
            assertThat(cluster.image()).as("after repeating %s", command).isSameAs(once);
        }
    }

    @Test
    void aLateRepeatNeitherBringsATopicBackNorDeletesItsSuccessor() {
        CreateTopics create = creation("orders");
        var delete = new DeleteTopics(List.of(create.topics().get(0).id()));
        commit(create);
        commit(delete);

        commit(create);
        assertThat(cluster.image().topic("orders")).isNull();

        Topic successor = cluster.createTopic("orders", 1);
        commit(delete);
        assertThat(cluster.image().topic("orders")).isSameAs(successor);
    }

    @Test
    void aRestartedNodeNeverResumesALeaderEpochAndOthersKeepTheirs() {
        var pair = new InMemoryCluster(2, Map.of());
        Topic before = pair.createTopic("orders", 2);

        pair.restart(before.partition(0).leader());

        Topic after = pair.image().topic("orders");
        assertThat(after.partition(0).leadership())
                .isEqualTo(new PartitionState.Leadership(before.partition(0).leader(), 1));
        assertThat(after.partition(0).partitionEpoch()).isEqualTo(1);
        assertThat(after.partition(1)).isSameAs(before.partition(1));
    }

    @Test
    void aFailedNodeLeadsNothingUntilItStartsAgain() {
        cluster.createTopic("orders", 1);

        commit(new GiveUpLeaderships(1, 1));
        assertThat(cluster.image().topics())
                .flatMap(Topic::partitions)
                .extracting(PartitionState::leader)
                .containsOnly(PartitionState.NO_LEADER);

        cluster.restart(1);
        assertThat(commit(new GiveUpLeaderships(1, 1))).isEqualTo(Outcome.STALE);
        assertThat(cluster.image().topic("orders").partition(0).leadership())
                .isEqualTo(new PartitionState.Leadership(1, 2));
    }

    @Test
    void aFailedLeaderHandsOverToAnInSyncReplica() {
        var pair = new InMemoryCluster(2, Map.of());
        pair.createTopic("orders", 2);

        pair.submit(new GiveUpLeaderships(1, 1)).join();

        assertThat(pair.image().topic("orders").partitions())
                .extracting(PartitionState::leader)
                .containsOnly(2);
    }

    @Test
    void anotherDirectoryOrReleaseCannotRegisterAsTheNode() {
        ClusterNode node = InMemoryCluster.node(1, 2);
        var emptied = new ClusterNode(1, 2, cluster.freshId(), null, node.addresses(), node.formatLevels());
        var tooNew = new ClusterNode(1, 2, node.directoryId(), null, node.addresses(), new FormatLevels(2, 3));

        assertThat(commit(new RegisterNode(emptied, true)).error()).isEqualTo(Errors.BROKER_ID_NOT_REGISTERED);
        assertThat(commit(new RegisterNode(tooNew, true)).error()).isEqualTo(Errors.UNSUPPORTED_VERSION);
        assertThat(cluster.image().node(1).epoch()).isEqualTo(1);
    }

    @Test
    void theCommittedMinimumFollowsTheSettingsUpToTheNumberOfReplicas() {
        var three = new InMemoryCluster(3, Map.of());
        assertThat(three.createTopic("orders", 1).partition(0).minInSync()).isEqualTo(2);

        three.alterCluster(Map.of("min.insync.replicas", "1"));
        assertThat(three.image().topic("orders").partition(0).minInSync()).isEqualTo(1);

        three.alterTopic("orders", Map.of("min.insync.replicas", "5"));
        assertThat(three.image().topic("orders").partition(0).minInSync()).isEqualTo(3);
        assertThat(three.image().topic("orders").partition(0).partitionEpoch()).isEqualTo(2);
    }

    @Test
    void theOffsetsTopicKeepsItsShapeAndItsGuarantees() {
        Topic offsets = cluster.image().topic(Topic.OFFSETS);
        assertThat(offsets.internal() && offsets.elastic()).isTrue();
        assertThat(offsets.partitions()).hasSize(16);
        assertThat(offsets.overrides()).containsEntry("durability", "fsync").containsEntry("cleanup.policy", "compact");

        assertThatThrownBy(() -> cluster.deleteTopic(Topic.OFFSETS)).hasMessageContaining("cannot be deleted");
        assertThatThrownBy(() -> cluster.alterTopic(Topic.OFFSETS, Map.of("durability", "page-cache")))
                .hasMessageContaining("must keep durability=fsync");
        assertThatThrownBy(() -> cluster.alterTopic(Topic.OFFSETS, Map.of("cleanup.policy", "compact,delete")))
                .hasMessageContaining("must keep cleanup.policy=compact");
        assertThat(commit(new AddPartitions(offsets.id(), 16, List.of(List.of(1)), 100))
                        .isDone())
                .isFalse();
        assertThat(cluster.image().topic(Topic.OFFSETS)).isSameAs(offsets);
    }
}
