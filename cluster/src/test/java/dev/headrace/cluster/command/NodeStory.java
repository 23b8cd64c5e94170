package dev.headrace.cluster.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.protocol.PartitionId;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/** Five nodes with no internal topic, and the steps that stories about them share. */
abstract class NodeStory {
    static final long DIED_AT_MS = 1_000_000;

    private ClusterImage image = new InMemoryCluster(5, Map.of()).image();

    NodeStory() {
        deleteTopic(Topic.OFFSETS);
    }

    ClusterImage image() {
        return image;
    }

    <R> R commit(Command<R> command) {
        Command.Applied<R> applied = command.applyTo(image);
        image = applied.image();
        return applied.reply();
    }

    void deleteTopic(String name) {
        image = image.withTopicDeleted(image.topic(name).id());
    }

    void restart(int nodeId) {
        done(new RegisterNode(InMemoryCluster.node(nodeId, now(nodeId).epoch() + 1), true));
    }

    void done(Command<Outcome> command) {
        assertThat(commit(command)).isEqualTo(Outcome.DONE);
    }

    /** It is refused in these words, and changes nothing. */
    void refused(Command<Outcome> command, Errors error, String... words) {
        ClusterImage before = image();
        Outcome outcome = commit(command);
        assertThat(outcome.message()).contains(words);
        assertThat(outcome.error()).isEqualTo(error);
        assertThat(image()).isSameAs(before);
    }

    void changesNothing(Command<Outcome> command) {
        ClusterImage before = image();
        done(command);
        assertThat(image()).isSameAs(before);
    }

    PartitionId create(String name, Integer... replicas) {
        return create(name, false, Map.of(), List.of(List.of(replicas)));
    }

    PartitionId create(String name, boolean elastic, Map<String, String> settings, List<List<Integer>> replicas) {
        var topic = new NewTopic(new Uuid(1, name.hashCode()), name, false, elastic, settings, replicas);
        commit(new CreateTopics(List.of(topic), 100_000)).get(0).require();
        return new PartitionId(topic.id(), 0);
    }

    PartitionState state(PartitionId id) {
        return image().partition(id);
    }

    NodeEpoch now(int nodeId) {
        return NodeEpoch.of(image().node(nodeId));
    }

    List<NodeEpoch> allNow(int... nodeIds) {
        return IntStream.of(nodeIds).mapToObj(this::now).toList();
    }

    void die(int... nodeIds) {
        for (int nodeId : nodeIds) {
            done(new MarkDead(nodeId, now(nodeId).epoch()));
            done(new RecordLastSeen(now(nodeId), DIED_AT_MS));
        }
    }

    void comeBack(int nodeId) {
        done(new MarkReturned(nodeId, now(nodeId).epoch()));
    }

    void crashAndRestart(int nodeId) {
        done(new RegisterNode(InMemoryCluster.node(nodeId, now(nodeId).epoch() + 1), false));
    }

    void putInRack(String rack, int... nodeIds) {
        for (int nodeId : nodeIds) {
            ClusterNode node = image().node(nodeId);
            done(new RegisterNode(
                    new ClusterNode(
                            nodeId, node.epoch() + 1, node.directoryId(), rack, node.addresses(), node.formatLevels()),
                    true));
        }
    }
}
