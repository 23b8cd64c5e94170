package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A node that is out of service passes each leadership to an in-sync replica on a node in service, and stays in sync
 * itself. Where there is no such replica it leads on, since the partition would otherwise stop.
 */
public record VacateLeaderships(int nodeId) implements Command<Outcome> {
    /** Whether the command would take this partition from its leader. */
    public static boolean isDue(PartitionState state, ClusterImage image) {
        return state.hasLeader()
                && !image.standing(state.leader()).isInService()
                && heirs(state, image).findAny().isPresent();
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        Map<Integer, Integer> inherited = new HashMap<>();
        ClusterImage next = image;
        for (Topic topic : image.topics()) {
            next = next.withTopic(topic.mapPartitions(state -> state.leader() == nodeId && isDue(state, image)
                    ? new PartitionDraft(state, image, topic.overrides())
                            .lead(nextHeir(state, image, inherited))
                            .finish()
                    : state));
        }
        return new Applied<>(next, Outcome.DONE);
    }

    /** The heirs take turns, so that one does not get the node's whole load. */
    private static int nextHeir(PartitionState state, ClusterImage image, Map<Integer, Integer> inherited) {
        int heir = heirs(state, image)
                .min(Comparator.<Integer, Boolean>comparing(id -> id != state.preferredLeader())
                        .thenComparing(id -> !state.intendedReplicas().contains(id))
                        .thenComparing(id -> inherited.getOrDefault(id, 0))
                        .thenComparing(id -> id))
                .orElseThrow();
        inherited.merge(heir, 1, Integer::sum);
        return heir;
    }

    private static Stream<Integer> heirs(PartitionState state, ClusterImage image) {
        return state.inSync().stream().filter(id -> state.isInSyncAndVerified(id) && image.isServing(id));
    }
}
