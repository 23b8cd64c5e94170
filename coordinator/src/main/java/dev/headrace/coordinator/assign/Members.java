package dev.headrace.coordinator.assign;

import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A group's members and their racks, numbered from zero. */
final class Members {
    static final int NO_RACK = -1;

    // A static member's id changes when it restarts, but its instance id does not, so neither does its place.
    private static final Comparator<Subscriber> ORDER = Comparator.comparing(
                    Subscriber::instanceId, Comparator.nullsLast(Comparator.<String>naturalOrder()))
            .thenComparing(Subscriber::memberId);

    private final List<Subscriber> members;
    private final Map<String, Integer> rackNumbers = new HashMap<>();
    private final int[] racks;

    Members(Collection<Subscriber> unordered) {
        members = unordered.stream().sorted(ORDER).toList();
        racks = new int[members.size()];
        for (int member = 0; member < racks.length; member++) {
            var rack = members.get(member).rack();
            racks[member] = rack == null || rack.isEmpty()
                    ? NO_RACK
                    : rackNumbers.computeIfAbsent(rack, r -> rackNumbers.size());
        }
    }

    int count() {
        return members.size();
    }

    Subscriber get(int member) {
        return members.get(member);
    }

    int rackCount() {
        return rackNumbers.size();
    }

    int rackOf(int member) {
        return racks[member];
    }

    /** The numbers of those of these racks that have a member. */
    BitSet racksAmong(Set<String> names) {
        var numbers = new BitSet();
        for (var name : names) {
            var number = rackNumbers.get(name);
            if (number != null) {
                numbers.set(number);
            }
        }
        return numbers;
    }
}
