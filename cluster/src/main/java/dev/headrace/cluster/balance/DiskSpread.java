package dev.headrace.cluster.balance;

import dev.headrace.cluster.settings.ClusterSettings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Narrows wide gaps between how full the disks are. A large replica goes to an emptier node, and a small one comes back
 * unless the counts stay as even without it. Sizes are trusted only at rest, and each node has one exchange in a plan.
 */
final class DiskSpread {
    /** How many of the emptiest nodes a full one tries. */
    private static final int PARTNERS = 8;

    private final Layout layout;
    private final Draft draft;
    private final double gap;

    DiskSpread(Layout layout, Draft draft) {
        this.layout = layout;
        this.draft = draft;
        gap = layout.settings().get(ClusterSettings.BALANCE_DISK_GAP_PERCENT) / 100.0;
    }

    void plan() {
        if (layout.moving().stream().anyMatch(row -> Pacing.isCopying(row, layout))) {
            return;
        }
        List<Site> emptiestFirst = layout.open().stream()
                .filter(site -> site.capacityBytes > 0)
                .sorted(Comparator.comparingDouble(Site::fullness))
                .collect(Collectors.toCollection(ArrayList::new));
        while (emptiestFirst.size() > 1) {
            Site full = emptiestFirst.remove(emptiestFirst.size() - 1);
            Set<Optional<String>> racksTried = new HashSet<>();
            for (int i = 0;
                    i < emptiestFirst.size()
                            && full.fullness() - emptiestFirst.get(i).fullness() > gap;
                    i++) {
                Site empty = emptiestFirst.get(i);
                // The emptiest nodes may all be in racks that can take nothing from this one.
                boolean newRack = racksTried.size() < PARTNERS && racksTried.add(Optional.ofNullable(empty.rack));
                if ((i < PARTNERS || newRack) && exchange(full, empty)) {
                    emptiestFirst.remove(empty);
                    break;
                }
            }
        }
    }

    private boolean exchange(Site full, Site empty) {
        Row back = null;
        if (full.replicas <= empty.replicas) {
            back = candidates(empty, full)
                    .filter(row -> row.isSmall() || row.fitsOn(full))
                    .min(Comparator.comparingLong(row -> row.sizeBytes))
                    .orElse(null);
            if (back == null) {
                return false;
            }
        }
        long backBytes = back == null ? 0 : back.sizeBytes;
        double levellingBytes =
                (full.fullness() - empty.fullness()) / (1.0 / full.capacityBytes + 1.0 / empty.capacityBytes);
        // Twice the levelling amount would merely turn the gap round, and like for like is not worth the copying.
        Row out = candidates(full, empty)
                .filter(row -> !row.isSmall() && row.fitsOn(empty))
                .filter(row -> row.sizeBytes >= 2 * backBytes && row.sizeBytes - backBytes <= 1.5 * levellingBytes)
                .min(Comparator.comparingDouble(row -> Math.abs(row.sizeBytes - backBytes - levellingBytes)))
                .orElse(null);
        if (out == null) {
            return false;
        }
        out.replace(full, empty);
        if (back != null) {
            back.replace(empty, full);
        }
        draft.noteTogether(back == null ? List.of(out) : List.of(out, back));
        return true;
    }

    private Stream<Row> candidates(Site from, Site to) {
        return from.movable.stream()
                .filter(row -> !draft.has(row) && !row.sites().contains(to) && row.mayGoTo(to.rack, from));
    }
}
