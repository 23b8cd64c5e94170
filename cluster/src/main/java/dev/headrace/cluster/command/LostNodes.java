package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/** What it does to partitions that these nodes, and whatever is on their disks, are gone for good. */
public record LostNodes(Set<Integer> nodeIds) {
    public LostNodes {
        nodeIds = Set.copyOf(nodeIds);
    }

    /** Whether they may hold acknowledged records of the partition that no other replica is known to have. */
    public boolean holdLastGoodCopy(PartitionState state) {
        List<Integer> candidates = state.candidates();
        if (candidates.stream()
                .anyMatch(id -> !nodeIds.contains(id) && !state.unverified().contains(id))) {
            return false;
        }
        // No remaining log is known to be whole, so any that an election would have compared may be the best.
        List<Integer> compared = !candidates.isEmpty()
                ? candidates
                : !state.lastMembers().isEmpty() ? state.lastMembers() : state.replicas();
        return !Collections.disjoint(compared, nodeIds);
    }

    /** The names of the partitions whose last good copy they hold. */
    List<String> partitionsAtRisk(ClusterImage image) {
        List<String> names = new ArrayList<>();
        for (Topic topic : image.topics()) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                if (holdLastGoodCopy(topic.partitions().get(index))) {
                    names.add(topic.name() + "-" + index);
                }
            }
        }
        return names;
    }

    /** Takes them out of every partition of an image that no longer has them, and in which some node is alive. */
    ClusterImage dropFrom(ClusterImage image) {
        IntSupplier homes = homesInTurn(image);
        ClusterImage next = image;
        for (Topic topic : image.topics()) {
            next = next.withTopic(topic.mapPartitions(state -> {
                if (Collections.disjoint(state.replicas(), nodeIds)) {
                    return state;
                }
                var draft = new PartitionDraft(state, image, topic.overrides());
                state.replicas().stream().filter(nodeIds::contains).forEach(draft::drop);
                return draft.acceptLoss(homes).elect(image::isAlive).finish();
            }));
        }
        return next;
    }

    /** For partitions that have no replica left, and start again empty. */
    private static IntSupplier homesInTurn(ClusterImage image) {
        List<Integer> alive = image.nodes().stream()
                .map(ClusterNode::id)
                .filter(image::isAlive)
                .toList();
        List<Integer> serving = alive.stream().filter(image::isServing).toList();
        List<Integer> homes = serving.isEmpty() ? alive : serving;
        Iterator<Integer> places =
                Stream.iterate(0, place -> (place + 1) % homes.size()).iterator();
        return () -> homes.get(places.next());
    }
}
