package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.assign.PartitionSet;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.Sessions;
import dev.headrace.protocol.PartitionId;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Which of their partitions the members have acknowledged. A client lists the last assignment that it has finished
 * applying, and may be applying a later one. So a list without a partition proves that the member has let go only if an
 * earlier list had it, and a grant is taken back only once it has been acknowledged.
 *
 * <p>This is not stored: a client sends its whole list after any error, as when its coordinator moves.
 */
final class Acknowledgements {
    private final Roster roster;
    private final GroupHost host;
    private final Map<String, PartitionSet> byMember = new HashMap<>();
    private final Sessions deadlines;

    Acknowledgements(Roster roster, GroupHost host, Consumer<String> onOverdue) {
        this.roster = roster;
        this.host = host;
        this.deadlines = new Sessions(host.effects(), onOverdue);
    }

    void note(String memberId, Set<PartitionId> owned) {
        byMember.put(memberId, PartitionSet.of(owned.stream().filter(roster.holding(memberId)::has)));
    }

    /**
     * Whether a member that sent no list must be asked for one, because it has not noticed the change of coordinator and
     * has something to give up. It is asked once. If it cannot be made to say, it is taken to have acknowledged all.
     */
    boolean mustAsk(String memberId, Set<PartitionId> target) {
        Holding holding = roster.holding(memberId);
        if (byMember.containsKey(memberId)
                || target.containsAll(holding.assigned().keySet())) {
            return false;
        }
        byMember.put(memberId, holding.all());
        return true;
    }

    /** Whether the member must first acknowledge a partition outside its target. It has its rebalance timeout to. */
    boolean await(String memberId, Set<PartitionId> target) {
        boolean owes = owes(memberId, target);
        if (!owes) {
            deadlines.remove(memberId);
        } else if (!deadlines.contains(memberId)) {
            deadlines.renew(memberId, roster.member(memberId).rebalanceTimeoutMs());
        }
        return owes;
    }

    private boolean owes(String memberId, Set<PartitionId> target) {
        PartitionSet acknowledged = byMember.get(memberId);
        Holding holding = roster.holding(memberId);
        return acknowledged != null
                && !holding.hasReached(roster.epochs().assignment(), target)
                && holding.assigned().keySet().stream()
                        .filter(partition -> !target.contains(partition) && !acknowledged.contains(partition))
                        // A client cannot apply a topic whose name it never learned.
                        .anyMatch(partition -> host.cluster().topic(partition.topicId()) != null);
    }

    void forget(String memberId) {
        byMember.remove(memberId);
        deadlines.remove(memberId);
    }

    void stop() {
        deadlines.clear();
    }
}
