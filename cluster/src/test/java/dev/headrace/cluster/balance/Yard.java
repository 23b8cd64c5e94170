package dev.headrace.cluster.balance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.NodeLoad;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.command.AlterClusterSettings;
import dev.headrace.cluster.command.AlterTopicSettings;
import dev.headrace.cluster.command.ChangeInSync;
import dev.headrace.cluster.command.MarkDead;
import dev.headrace.cluster.command.MoveReplicas;
import dev.headrace.cluster.command.MoveReplicas.Move;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;

/** A cluster that does as the planner says, through the real commands, and counts what that costs. */
final class Yard {
    static final long MIB = 1 << 20;
    static final long GIB = 1 << 30;

    final Set<Integer> lost = new HashSet<>();
    final Map<Integer, Long> diskBytes = new HashMap<>();
    ClusterImage image = ClusterImage.unpopulated("id", "test", 1);
    long copiedBytes;
    int copies;

    private final Map<PartitionId, Long> sizes = new HashMap<>();
    private final Random random;

    Yard(long seed) {
        random = new Random(seed);
    }

    static Yard of(int nodes) {
        return new Yard(1).join(new String[nodes]);
    }

    Yard join(String... racks) {
        for (String rack : racks) {
            ClusterNode node = InMemoryCluster.node(image.nextNodeId(), 1);
            image = image.withNode(
                    new ClusterNode(node.id(), 1, node.directoryId(), rack, node.addresses(), node.formatLevels()));
        }
        return this;
    }

    Yard join(int nodes) {
        return join(new String[nodes]);
    }

    <R> R commit(Command<R> command) {
        Command.Applied<R> applied = command.applyTo(image);
        image = applied.image();
        return applied.reply();
    }

    void set(String name, String value) {
        Map<String, String> after = new TreeMap<>(image.settings().given());
        after.put(name, value);
        commit(new AlterClusterSettings(image.settings().given(), after)).require();
    }

    void setForTopic(String topic, String name, String value) {
        Topic found = image.topic(topic);
        commit(new AlterTopicSettings(found.id(), found.overrides(), Map.of(name, value)))
                .require();
    }

    void change(int nodeId, UnaryOperator<Standing> change) {
        image = image.withStanding(nodeId, change.apply(image.standing(nodeId)));
    }

    void kill(int nodeId) {
        commit(new MarkDead(nodeId, image.node(nodeId).epoch())).require();
    }

    void create(String name, boolean elastic, List<List<Integer>> replicas, IntToLongFunction sizeBytes) {
        var id = new Uuid(random.nextLong(), random.nextLong());
        image = image.withTopic(new NewTopic(id, name, false, elastic, Map.of(), replicas).in(image));
        for (int index = 0; index < replicas.size(); index++) {
            sizes.put(new PartitionId(id, index), sizeBytes.applyAsLong(index));
        }
    }

    /** Deals the replicas to the nodes in turn, heedless of racks. */
    void create(String name, int partitions, int factor, IntToLongFunction sizeBytes) {
        List<Integer> ids = image.nodes().stream().map(ClusterNode::id).toList();
        int first = image.partitionCount();
        List<List<Integer>> replicas = IntStream.range(first, first + partitions)
                .mapToObj(turn -> IntStream.range(turn, turn + factor)
                        .mapToObj(place -> ids.get(place % ids.size()))
                        .toList())
                .toList();
        create(name, false, replicas, sizeBytes);
    }

    Map<PartitionId, PartitionState> partitions() {
        Map<PartitionId, PartitionState> all = new LinkedHashMap<>();
        for (Topic topic : image.topics()) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                all.put(topic.partitionId(index), topic.partition(index));
            }
        }
        return all;
    }

    List<PartitionState> partitions(String topic) {
        return image.topic(topic).partitions();
    }

    Situation situation() {
        Map<Integer, Map<PartitionId, Long>> held = new HashMap<>();
        image.nodes().forEach(node -> held.put(node.id(), new HashMap<>()));
        partitions()
                .forEach((id, state) -> state.establishedReplicas()
                        .forEach(node -> held.get(node).put(id, sizes.get(id))));
        Map<Integer, NodeLoad> loads = new HashMap<>();
        held.forEach((nodeId, replicas) -> {
            long totalBytes = diskBytes.getOrDefault(nodeId, 10_000 * GIB);
            long usedBytes = replicas.values().stream().mapToLong(size -> size).sum();
            loads.put(nodeId, new NodeLoad(totalBytes, totalBytes - usedBytes, replicas));
        });
        return new Situation(image, loads, lost);
    }

    Plan plan() {
        return Planner.plan(situation());
    }

    /** Plans once, and starts the moves. */
    Plan start() {
        Plan plan = plan();
        for (Move move : plan.start()) {
            for (int nodeId : move.target()) {
                if (!image.partition(move.partition()).replicas().contains(nodeId)) {
                    assertThat(image.isServing(nodeId))
                            .as("node %d is serving", nodeId)
                            .isTrue();
                    copies++;
                    copiedBytes += sizes.get(move.partition());
                }
            }
        }
        commit(new MoveReplicas(plan.start())).forEach(Outcome::require);
        return plan;
    }

    /** Lets moves end in any order until there are no more, and gives the last plan. */
    Plan settle() {
        for (int round = 0; round < 2000; round++) {
            Plan plan = start();
            if (!catchUpSome() && plan.start().isEmpty()) {
                assertThat(plan.waiting()).isEqualTo(MoveReport.Work.NONE);
                return plan;
            }
        }
        throw new AssertionError("The planner never comes to rest: " + plan());
    }

    private boolean catchUpSome() {
        List<ChangeInSync.Change> changes = new ArrayList<>();
        partitions().forEach((id, state) -> {
            if (state.assignment().isMoving()
                    && state.hasLeader()
                    && state.assignment().adding().stream().allMatch(image::isAlive)) {
                List<Integer> alive =
                        state.replicas().stream().filter(image::isAlive).toList();
                List<NodeEpoch> joining = alive.stream()
                        .filter(nodeId -> !state.inSync().contains(nodeId))
                        .map(nodeId -> NodeEpoch.of(image.node(nodeId)))
                        .toList();
                changes.add(new ChangeInSync.Change(id, state.leaderEpoch(), state.partitionEpoch(), alive, joining));
            }
        });
        commit(new ChangeInSync(
                        changes.stream().filter(change -> random.nextInt(3) > 0).toList()))
                .forEach(Outcome::require);
        return !changes.isEmpty();
    }

    long bytesOn(int nodeId) {
        return situation().loadOf(nodeId).replicaBytes().values().stream()
                .mapToLong(size -> size)
                .sum();
    }

    long totalBytes() {
        return image.nodes().stream().mapToLong(node -> bytesOn(node.id())).sum();
    }

    /** For each serving node, in the order of their ids. */
    List<Integer> replicaCounts(Collection<PartitionState> partitions) {
        return counts(
                partitions.stream().flatMap(state -> state.replicas().stream()).toList());
    }

    List<Integer> leaderCounts(Collection<PartitionState> partitions) {
        return counts(partitions.stream().map(PartitionState::preferredLeader).toList());
    }

    private List<Integer> counts(List<Integer> nodeIds) {
        return image.nodes().stream()
                .filter(node -> image.isServing(node.id()))
                .map(node -> Collections.frequency(nodeIds, node.id()))
                .toList();
    }

    List<String> racksOf(PartitionState state) {
        return state.replicas().stream()
                .map(nodeId -> image.node(nodeId).rack())
                .toList();
    }

    void assertEven() {
        assertEven(replicaCounts(partitions().values()));
        assertEven(leaderCounts(partitions().values()));
    }

    static void assertEven(List<Integer> counts) {
        double mean = counts.stream().mapToInt(count -> count).average().orElseThrow();
        assertThat(counts).allMatch(count -> Math.abs(count - mean) <= Math.max(1, mean / 10), "near " + mean);
    }
}
