package dev.headrace.cluster.balance;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Brings replicas into their topic's racks, and out of a rack that has more of a partition than it need have. */
final class RackSpread {
    private final Layout layout;
    private final Draft draft;
    /** A site that stands for each rack that could take a replica. */
    private final Collection<Site> racks;

    RackSpread(Layout layout, Draft draft) {
        this.layout = layout;
        this.draft = draft;
        Map<Optional<String>, Site> byRack = new LinkedHashMap<>();
        layout.open().stream()
                .filter(site -> site.roomBytes >= 0)
                .forEach(site -> byRack.putIfAbsent(Optional.ofNullable(site.rack), site));
        racks = byRack.values();
    }

    void plan() {
        for (Row row : layout.rows()) {
            if (draft.isFull()) {
                return;
            }
            if (row.movable) {
                bringIntoPin(row);
                separate(row);
            }
        }
    }

    private void bringIntoPin(Row row) {
        for (Site from : row.sites()) {
            if (!row.topic.pin.allows(from.rack)) {
                Site to = layout.destination(row, from);
                if (to == null) {
                    boolean full = layout.whyNoDestination(row) == Obstacle.Cause.NO_ROOM;
                    draft.noteStuck(row, full ? Obstacle.Cause.NO_ROOM : Obstacle.Cause.PINNED, from.id);
                } else {
                    row.replace(from, to);
                    draft.note(row);
                }
            }
        }
    }

    private void separate(Row row) {
        for (Site from = mostCrowded(row); from != null && hasEmptierRack(row, from); from = mostCrowded(row)) {
            Site to = layout.destination(row, from);
            if (to == null || row.inRack(to.rack, from) >= row.inRack(from.rack, from)) {
                return;
            }
            row.replace(from, to);
            draft.note(row);
        }
    }

    /** The busiest site in the rack with the most replicas, or null if no two share a rack. */
    private static @Nullable Site mostCrowded(Row row) {
        Site worst = null;
        int most = 0;
        for (Site site : row.sites()) {
            int others = row.inRack(site.rack, site);
            if (others > most || (worst != null && others == most && site.replicas > worst.replicas)) {
                worst = site;
                most = others;
            }
        }
        return worst;
    }

    /** This spares a search of all the sites for each partition, where there are fewer racks than replicas. */
    private boolean hasEmptierRack(Row row, Site from) {
        int others = row.inRack(from.rack, from);
        for (Site site : racks) {
            if (row.topic.pin.allows(site.rack) && row.inRack(site.rack, from) < others) {
                return true;
            }
        }
        return false;
    }
}
