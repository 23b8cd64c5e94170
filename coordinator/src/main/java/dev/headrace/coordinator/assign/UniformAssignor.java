package dev.headrace.coordinator.assign;

import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Evens out the number of partitions that members read, as far as their subscriptions allow. Among such assignments it
 * takes one where the most partitions have a replica in their reader's rack, and among those one that moves the fewest.
 */
final class UniformAssignor implements Assignor {
    @Override
    public String name() {
        return "uniform";
    }

    @Override
    public Map<String, PartitionSet> assign(Collection<Subscriber> members, Collection<AssignableTopic> topics) {
        var board = new Board(members, topics);
        var lots = board.audiences().stream()
                .map(audience -> new Lot(interleave(audience.topics()), audience.parties()))
                .toList();
        for (var tier : new Tier(board.parties(), lots).level()) {
            Placement.place(tier, board.members(), board);
        }
        return board.result();
    }

    /**
     * Orders partitions so that any stretch has its share of each topic, and so a busy topic does not fall to one
     * member. It is a counting sort by how far through its topic a partition is.
     */
    private static Ints interleave(List<Board.Topic> topics) {
        int total = topics.stream().mapToInt(Board.Topic::partitionCount).sum();
        var starts = new int[total + 1];
        for (var topic : topics) {
            for (int index = 0; index < topic.partitionCount(); index++) {
                starts[rank(topic, index, total) + 1]++;
            }
        }
        for (int rank = 0; rank < total; rank++) {
            starts[rank + 1] += starts[rank];
        }
        var units = new int[total];
        for (var topic : topics) {
            for (int index = 0; index < topic.partitionCount(); index++) {
                units[starts[rank(topic, index, total)]++] = topic.firstUnit() + index;
            }
        }
        return Ints.of(units);
    }

    private static int rank(Board.Topic topic, int index, int total) {
        return (int) ((index + 0.5) / topic.partitionCount() * total);
    }
}
