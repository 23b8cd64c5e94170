package dev.headrace.systemtests.planning;

import com.sun.management.ThreadMXBean;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.NodeLoad;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.balance.Plan;
import dev.headrace.cluster.balance.Planner;
import dev.headrace.cluster.balance.Situation;
import dev.headrace.cluster.command.MarkDead;
import dev.headrace.cluster.command.NewTopic;
import dev.headrace.protocol.PartitionId;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;

/**
 * Makes up a cluster of the given number of
 * nodes, and prints the figures of each {@link PlannerCase} on a line.
 */
public final class PlannerRun {
    private static final int RACKS = 5;
    private static final int REPLICATION_FACTOR = 3;
    private static final int PARTITIONS_PER_TOPIC = 100;
    private static final long DISK_BYTES = 4L << 40;
    private static final long MAX_PARTITION_BYTES = 2L << 30;

    private PlannerRun() {}

    public static void main(String[] arguments) {
        int nodes = Integer.parseInt(arguments[0]);
        long emptyBytes = heapInUse();
        for (PlannerCase each : PlannerCase.values()) {
            System.out.println(measure(each, nodes, emptyBytes));
        }
    }

    private static String measure(PlannerCase which, int nodes, long emptyBytes) {
        Situation situation = situation(which, nodes);
        long inputBytes = heapInUse() - emptyBytes;
        Plan rehearsed = Planner.plan(situation);
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long allocatedBefore = threads.getCurrentThreadAllocatedBytes();
        long startNanos = System.nanoTime();
        Plan plan = Planner.plan(situation);
        long nanos = System.nanoTime() - startNanos;
        long allocatedBytes = threads.getCurrentThreadAllocatedBytes() - allocatedBefore;
        Plan.Purpose expected = switch (which) {
            case AT_REST -> Plan.Purpose.NONE;
            case GROWN -> Plan.Purpose.REPLICAS;
            case HEALING -> Plan.Purpose.REPAIR;
        };
        if (plan.purpose() != expected || !plan.obstacles().isEmpty() || !plan.equals(rehearsed)) {
            throw new IllegalStateException(
                    which + " gave a plan to " + plan.purpose().aim() + ", with " + plan.obstacles());
        }
        return nanos + " " + allocatedBytes + " " + inputBytes + " "
                + (plan.start().size() + plan.waiting().moves());
    }

    private static long heapInUse() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    private static Situation situation(PlannerCase which, int nodes) {
        ClusterImage image = ClusterImage.unpopulated("bench", "bench", 1);
        var nowhere = new Endpoint("localhost", 1);
        Map<Integer, Map<PartitionId, Long>> sizes = new HashMap<>();
        for (int id = 1; id <= nodes; id++) {
            image = image.withNode(new ClusterNode(
                    id,
                    1,
                    new Uuid(1, id),
                    "rack" + id % RACKS,
                    NodeAddresses.of(nowhere, nowhere, nowhere),
                    FormatLevels.SUPPORTED));
            sizes.put(id, new HashMap<>());
        }
        int holders = which == PlannerCase.GROWN ? nodes - nodes / 10 : nodes;
        var random = new Random(1);
        for (int first = 0;
                first * REPLICATION_FACTOR < nodes * PlannerCase.REPLICAS_PER_NODE;
                first += PARTITIONS_PER_TOPIC) {
            Topic topic = topic(first, holders, image);
            image = image.withTopic(topic);
            for (int index = 0; index < PARTITIONS_PER_TOPIC; index++) {
                long sizeBytes = random.nextLong(MAX_PARTITION_BYTES);
                for (int nodeId : topic.partitions().get(index).replicas()) {
                    Objects.requireNonNull(sizes.get(nodeId)).put(topic.partitionId(index), sizeBytes);
                }
            }
        }
        for (int id = 1; which == PlannerCase.HEALING && id <= Math.max(1, nodes / 100); id++) {
            int dead = id * RACKS;
            image = new MarkDead(dead, 1).applyTo(image).image().withStanding(dead, Standing.ORDINARY.beingHealed());
        }
        Map<Integer, NodeLoad> loads = new HashMap<>();
        sizes.forEach((id, replicas) -> {
            long usedBytes =
                    replicas.values().stream().mapToLong(Long::longValue).sum();
            loads.put(id, new NodeLoad(DISK_BYTES, DISK_BYTES - usedBytes, replicas));
        });
        return new Situation(image, loads, Set.of());
    }

    /** Leaders go round the nodes, and each lap has other followers, always in the next racks. */
    private static Topic topic(int firstTurn, int holders, ClusterImage image) {
        List<List<Integer>> replicas = IntStream.range(firstTurn, firstTurn + PARTITIONS_PER_TOPIC)
                .mapToObj(turn -> IntStream.range(0, REPLICATION_FACTOR)
                        .mapToObj(place -> 1 + (turn + place * (1 + RACKS * (turn / holders))) % holders)
                        .toList())
                .toList();
        return new NewTopic(new Uuid(2, firstTurn), "topic" + firstTurn, false, true, Map.of(), replicas).in(image);
    }
}
