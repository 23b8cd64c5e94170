package dev.headrace.cluster.balance;

import dev.headrace.cluster.Assignment;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Adds up a {@link MoveReport} from the image and the sizes that the nodes have reported. */
public final class MoveCensus {
    private final Situation situation;
    private final List<MoveReport.Progress> listed = new ArrayList<>();
    private final Map<Integer, MoveReport.Emptying> emptying = new TreeMap<>();
    private int moves;
    private long bytesLeft;

    private MoveCensus(Situation situation) {
        this.situation = situation;
        ClusterImage image = situation.image();
        for (ClusterNode node : image.nodes()) {
            if (image.standing(node.id()).isBeingEmptied()) {
                emptying.put(node.id(), new MoveReport.Emptying(node.id(), 0, 0));
            }
        }
        for (Topic topic : image.topics()) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                count(topic, index);
            }
        }
    }

    /** The controller's report, given its latest plan. */
    public static MoveReport of(Situation situation, Plan plan) {
        return new MoveCensus(situation).report(true, plan);
    }

    /** What can be said without the controller. */
    public static MoveReport unmeasured(ClusterImage image) {
        return new MoveCensus(new Situation(image, Map.of(), Set.of())).report(false, Plan.NONE);
    }

    private MoveReport report(boolean measured, Plan plan) {
        return new MoveReport(
                measured,
                listed,
                new MoveReport.Work(moves, bytesLeft),
                plan.waiting(),
                List.copyOf(emptying.values()),
                plan.obstacles());
    }

    private void count(Topic topic, int index) {
        PartitionState state = topic.partitions().get(index);
        long leftBytes = state.assignment().isMoving() ? countMove(topic, index, state) : 0;
        if (emptying.isEmpty()) {
            return;
        }
        for (int nodeId : state.replicas()) {
            MoveReport.Emptying node = emptying.get(nodeId);
            if (node != null) {
                long ownBytes = state.intendedReplicas().contains(nodeId)
                        ? situation.sizeOf(topic.partitionId(index), state)
                        : leftBytes / Math.max(1, state.assignment().adding().size());
                emptying.put(
                        nodeId, new MoveReport.Emptying(nodeId, node.replicasLeft() + 1, node.bytesLeft() + ownBytes));
            }
        }
    }

    /** Gives the bytes that the move has yet to copy. */
    private long countMove(Topic topic, int index, PartitionState state) {
        PartitionId id = topic.partitionId(index);
        Assignment assignment = state.assignment();
        long sizeBytes = situation.sizeOf(id, state);
        long totalBytes = sizeBytes * assignment.adding().size();
        long copiedBytes = 0;
        for (int nodeId : assignment.adding()) {
            copiedBytes += state.inSync().contains(nodeId)
                    ? sizeBytes
                    : Math.min(sizeBytes, situation.loadOf(nodeId).bytesOf(id));
        }
        moves++;
        bytesLeft += totalBytes - copiedBytes;
        if (listed.size() < MoveReport.MAX_LISTED) {
            listed.add(new MoveReport.Progress(
                    topic.name(),
                    index,
                    state.establishedReplicas(),
                    assignment.target(),
                    assignment.manual(),
                    copiedBytes,
                    totalBytes));
        }
        return totalBytes - copiedBytes;
    }
}
