package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.PartitionState;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.kafka.common.protocol.Errors;

/**
 * A leader cannot serve, because its sync stalls or it cannot reach its minimum. Where another candidate is alive, it
 * leaves the in-sync set and ceases to lead. Replies with an outcome for each partition, in order.
 */
public record HandOver(List<Led> partitions) implements Command<List<Outcome>> {
    /** So many fit in one command. */
    public static final int MAX_PARTITIONS = 10_000;

    /** A partition as its leader knows it. */
    public record Led(PartitionId partition, int leaderEpoch, int partitionEpoch) {}

    public HandOver {
        partitions = List.copyOf(partitions);
    }

    @Override
    public Applied<List<Outcome>> applyTo(ClusterImage image) {
        var edits = new PartitionEdits(image);
        List<Outcome> outcomes = new ArrayList<>();
        for (Led led : partitions) {
            outcomes.add(handOver(led, edits, image));
        }
        return new Applied<>(edits.finish(), outcomes);
    }

    private static Outcome handOver(Led led, PartitionEdits edits, ClusterImage image) {
        PartitionState state = edits.get(led.partition());
        if (state == null
                || !state.hasLeader()
                || state.leaderEpoch() != led.leaderEpoch()
                || state.partitionEpoch() != led.partitionEpoch()) {
            return Outcome.STALE;
        }
        IntPredicate successor = nodeId -> nodeId != state.leader() && image.isAlive(nodeId);
        if (state.candidates().stream().noneMatch(successor::test)) {
            return new Outcome(Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE, "No other replica can lead");
        }
        edits.put(
                led.partition(),
                edits.draft(led.partition())
                        .leave(state.leader())
                        .elect(successor)
                        .finish());
        return Outcome.DONE;
    }
}
