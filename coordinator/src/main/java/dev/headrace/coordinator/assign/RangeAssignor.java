package dev.headrace.coordinator.assign;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Shares out each topic evenly by itself, and gives a member the same indexes of all topics that have the same
 * subscribers and partition count, as a join needs.
 *
 * <p>With nothing held and no racks, members get consecutive ranges, static ones first and by instance id, as in Kafka.
 * Kafka then shifts every range when a member comes or goes. Here racks and then stickiness count for more than that a
 * member's indexes are consecutive.
 */
final class RangeAssignor implements Assignor {
    @Override
    public String name() {
        return "range";
    }

    @Override
    public Map<String, PartitionSet> assign(Collection<Subscriber> members, Collection<AssignableTopic> topics) {
        var board = new Board(members, topics);
        for (var audience : board.audiences()) {
            var readers = List.of(Party.merge(audience.parties()));
            audience.topics().stream()
                    .collect(groupingBy(Board.Topic::partitionCount, TreeMap::new, toList()))
                    .forEach((partitionCount, together) -> {
                        var lot = new Lot(
                                Ints.of(IntStream.range(0, partitionCount).toArray()), readers);
                        Placement.place(new Tier(readers, List.of(lot)), board.members(), new Indexes(board, together));
                    });
        }
        return board.result();
    }

    /** Topics that stay together. A unit is the partitions of one index in them all. */
    private record Indexes(Board board, List<Board.Topic> topics) implements Units {
        /** Whoever holds the most of them: they may be apart after another assignor, or a change of the topics. */
        @Override
        public int holder(int index) {
            var counts = new HashMap<Integer, Integer>();
            int holder = NOBODY;
            int most = 0;
            for (var topic : topics) {
                int member = board.holder(topic.firstUnit() + index);
                int count = member == NOBODY ? 0 : counts.merge(member, 1, Integer::sum);
                if (count > most) {
                    most = count;
                    holder = member;
                }
            }
            return holder;
        }

        /** The racks that have a replica of the most of them. */
        @Override
        public BitSet nearRacks(int index) {
            var counts = new int[board.members().rackCount()];
            var best = new BitSet();
            int most = 0;
            for (var topic : topics) {
                var racks = board.nearRacks(topic.firstUnit() + index);
                for (int rack = racks.nextSetBit(0); rack >= 0; rack = racks.nextSetBit(rack + 1)) {
                    if (++counts[rack] > most) {
                        most = counts[rack];
                        best.clear();
                    }
                    best.set(rack, counts[rack] == most);
                }
            }
            return best;
        }

        @Override
        public void give(int index, int member) {
            topics.forEach(topic -> board.give(topic.firstUnit() + index, member));
        }
    }
}
