package dev.headrace.cluster.balance;

import dev.headrace.cluster.settings.ClusterSettings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Evens out the leaders that no reordering can, such as those of partitions with one replica. A replica that leads goes to
 * a node with too few leaders, and one that follows comes back unless the counts stay as even without it. That costs
 * copying, so it is done only at rest, with every node in service, and for a wider gap. Each node has one exchange in a plan.
 */
final class LeaderExchange {
    /** How many of the nodes with the fewest leaders a busy one tries. */
    private static final int PARTNERS = 8;

    /** How many of a node's smallest partitions are tried. */
    private static final int SAMPLE = 16;

    private final Layout layout;
    private final Draft draft;
    private final double diskGap;

    LeaderExchange(Layout layout, Draft draft) {
        this.layout = layout;
        this.draft = draft;
        diskGap = layout.settings().get(ClusterSettings.BALANCE_DISK_GAP_PERCENT) / 100.0;
    }

    void plan() {
        if (!layout.moving().isEmpty()
                || layout.open().size() < layout.staying().size()) {
            return;
        }
        Evenness evenness = Evenness.rough(layout, site -> site.leaders);
        List<Site> fewestFirst = layout.open().stream()
                .sorted(Comparator.comparingInt(site -> site.leaders))
                .collect(Collectors.toCollection(ArrayList::new));
        while (fewestFirst.size() > 1) {
            Site giver = fewestFirst.remove(fewestFirst.size() - 1);
            for (int i = 0; i < Math.min(PARTNERS, fewestFirst.size()); i++) {
                Site taker = fewestFirst.get(i);
                if (evenness.callsForMove(giver.leaders, taker.leaders) && exchange(giver, taker)) {
                    fewestFirst.remove(i);
                    break;
                }
            }
        }
    }

    private boolean exchange(Site giver, Site taker) {
        List<Row> followed = smallest(taker, giver, false);
        for (Row out : smallest(giver, taker, true)) {
            if (giver.replicas > taker.replicas && sparesDisks(giver, taker, out, null)) {
                pass(out, giver, taker, taker);
                draft.note(out);
                return true;
            }
            for (Row back : followed) {
                if (sparesDisks(giver, taker, out, back)) {
                    pass(out, giver, taker, taker);
                    pass(back, taker, giver, back.leader());
                    draft.noteTogether(List.of(out, back));
                    return true;
                }
            }
        }
        return false;
    }

    private List<Row> smallest(Site from, Site to, boolean led) {
        return from.movable.stream()
                .filter(row -> row.leader().equals(from) == led && !draft.has(row))
                .filter(row -> row.fitsOn(to) && row.mayGoTo(to.rack, from))
                .sorted(Comparator.comparingLong(row -> row.sizeBytes))
                .limit(SAMPLE)
                .toList();
    }

    private static void pass(Row row, Site from, Site to, Site leader) {
        row.replace(from, to);
        row.lead(leader);
    }

    /** Whether it gives {@link DiskSpread} nothing to undo. */
    private boolean sparesDisks(Site giver, Site taker, Row out, @Nullable Row back) {
        long netBytes = out.sizeBytes - (back == null ? 0 : back.sizeBytes);
        if (netBytes == 0 || (out.isSmall() && (back == null || back.isSmall()))) {
            return true;
        }
        DoubleSummaryStatistics fullness = layout.open().stream()
                .filter(site -> site.capacityBytes > 0)
                .mapToDouble(site -> {
                    long gainBytes = site.equals(taker) ? netBytes : site.equals(giver) ? -netBytes : 0;
                    return (double) (site.bytes + gainBytes) / site.capacityBytes;
                })
                .summaryStatistics();
        return fullness.getMax() - fullness.getMin() <= diskGap;
    }
}
