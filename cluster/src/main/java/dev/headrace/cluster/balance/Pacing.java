package dev.headrace.cluster.balance;

import dev.headrace.cluster.command.MoveReplicas;
import dev.headrace.cluster.command.MoveReplicas.Move;
import dev.headrace.cluster.settings.ClusterSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Decides which planned moves start now. A move takes a slot on the leader that sends it, one on each node that receives
 * it, and one of the cluster's. Small partitions have slots of their own, and many more.
 */
final class Pacing {
    private static final int SMALL_PER_SLOT = 16;

    private static final class Slots {
        private final long perNode;
        private final Map<Integer, Integer> taken = new HashMap<>();
        private long left;

        Slots(long perNode, long inAll) {
            this.perNode = perNode;
            left = inAll;
        }

        boolean areFree(List<Integer> nodeIds) {
            return left > 0 && nodeIds.stream().allMatch(nodeId -> taken.getOrDefault(nodeId, 0) < perNode);
        }

        void take(List<Integer> nodeIds) {
            left--;
            nodeIds.forEach(nodeId -> taken.merge(nodeId, 1, Integer::sum));
        }
    }

    private final Plan.Purpose purpose;
    private final Slots large;
    private final Slots small;

    Pacing(Layout layout, Plan.Purpose purpose) {
        this.purpose = purpose;
        long perNode = layout.settings().get(ClusterSettings.BALANCE_MOVES_PER_NODE);
        long inAll = layout.settings().get(ClusterSettings.BALANCE_MOVES_MAX);
        large = new Slots(perNode, inAll);
        small = new Slots(perNode * SMALL_PER_SLOT, inAll * SMALL_PER_SLOT);
        for (Row row : layout.moving()) {
            // A repair waits for other repairs only.
            if (isCopying(row, layout) && (purpose != Plan.Purpose.REPAIR || isRepair(row, layout))) {
                slotsFor(row).take(withLeader(row, receiving(row, layout)));
            }
        }
    }

    /** A move that waits for a node to return takes no slot. */
    static boolean isCopying(Row row, Layout layout) {
        return row.state.hasLeader() && !receiving(row, layout).isEmpty();
    }

    private static List<Integer> receiving(Row row, Layout layout) {
        return row.state.assignment().adding().stream()
                .filter(nodeId -> {
                    Site site = layout.site(nodeId);
                    return site != null && site.alive && !row.state.inSync().contains(nodeId);
                })
                .toList();
    }

    private static boolean isRepair(Row row, Layout layout) {
        long staying = row.state.establishedReplicas().stream()
                .map(layout::site)
                .filter(site -> site != null && site.stays())
                .count();
        return staying < row.state.intendedReplicas().size();
    }

    Plan split(Draft draft) {
        List<Move> start = new ArrayList<>();
        int waiting = 0;
        long waitingBytes = 0;
        for (List<Row> step : draft.steps()) {
            boolean starts = start.size() + step.size() <= MoveReplicas.MAX_MOVES
                    && step.stream().allMatch(this::hasSlots);
            for (Row row : step) {
                List<Integer> newcomers = newcomers(row);
                if (!starts) {
                    waiting++;
                    waitingBytes += row.sizeBytes * newcomers.size();
                } else if (row.isChanged()) {
                    start.add(row.toMove());
                    if (!newcomers.isEmpty()) {
                        slotsFor(row).take(withLeader(row, newcomers));
                    }
                }
            }
        }
        return new Plan(purpose, start, new MoveReport.Work(waiting, waitingBytes), draft.obstacles());
    }

    private boolean hasSlots(Row row) {
        List<Integer> newcomers = newcomers(row);
        return newcomers.isEmpty() || slotsFor(row).areFree(withLeader(row, newcomers));
    }

    private Slots slotsFor(Row row) {
        return row.isSmall() ? small : large;
    }

    private static List<Integer> newcomers(Row row) {
        return row.sites().stream()
                .filter(site -> !row.hasCopyOn(site))
                .map(site -> site.id)
                .toList();
    }

    private static List<Integer> withLeader(Row row, List<Integer> nodeIds) {
        return Stream.concat(Stream.of(row.state.leader()), nodeIds.stream()).toList();
    }
}
