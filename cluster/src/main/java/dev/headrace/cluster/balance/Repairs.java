package dev.headrace.cluster.balance;

import dev.headrace.cluster.settings.ClusterSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Plans the moves that no pause stops: those that give each partition its number of replicas, on nodes that stay. */
final class Repairs {
    /** The most urgent first. */
    private enum Need {
        RESTORE,
        REHOUSE,
        RESIZE
    }

    private record Case(Row row, Need need) {}

    private final Layout layout;
    private final Draft draft;
    private final int defaultFactor;
    private final Map<Pin, Integer> elasticFactors = new HashMap<>();

    Repairs(Layout layout, Draft draft) {
        this.layout = layout;
        this.draft = draft;
        defaultFactor = layout.settings().get(ClusterSettings.DEFAULT_REPLICATION_FACTOR);
    }

    void plan() {
        List<Case> cases = new ArrayList<>();
        for (Row row : layout.rows()) {
            Need need = needOf(row);
            if (need != null) {
                cases.add(new Case(row, need));
            }
        }
        cases.sort(Comparator.comparing(Case::need)
                .thenComparingInt(each -> each.row().state.inSync().size()));
        for (int i = 0; i < cases.size() && !draft.isFull(); i++) {
            mend(cases.get(i).row());
            draft.note(cases.get(i).row());
        }
    }

    private @Nullable Need needOf(Row row) {
        int goal = goalOf(row);
        if (row.sites().size() < Math.min(row.wanted, goal)) {
            return Need.RESTORE;
        }
        Need need = goal != row.wanted || goal != row.sites().size() || isHandedBack(row) ? Need.RESIZE : null;
        for (Site site : row.sites()) {
            if (site.standing.healing()) {
                return Need.RESTORE;
            } else if (mustLeave(row, site)) {
                need = Need.REHOUSE;
            } else if (site.lost && row.isAdding(site)) {
                draft.noteStuck(row, Obstacle.Cause.TARGET_DOWN, Obstacle.NO_NODE);
            }
        }
        return need;
    }

    /** An elastic topic's number falls only with the setting, never with the number of nodes. */
    private int goalOf(Row row) {
        if (row.manual || !row.topic.topic.elastic()) {
            return row.wanted;
        }
        return row.wanted >= defaultFactor
                ? defaultFactor
                : Math.max(row.wanted, elasticFactors.computeIfAbsent(row.topic.pin, this::elasticFactor));
    }

    private int elasticFactor(Pin pin) {
        return (int) Math.min(
                defaultFactor,
                layout.staying().stream().filter(site -> pin.allows(site.rack)).count());
    }

    private static boolean isHandedBack(Row row) {
        return row.manual && !row.topic.keepsManual && !row.state.assignment().isMoving();
    }

    private static boolean mustLeave(Row row, Site site) {
        if (!site.stays()) {
            return true;
        }
        // A copy to a full disk never ends, and would keep its slots from other moves for ever.
        boolean unfit = site.standing.isDrained() || site.standing.nearlyFull();
        return (site.lost || (unfit && !row.state.inSync().contains(site.id))) && !row.manual && row.isAdding(site);
    }

    private void mend(Row row) {
        int goal = goalOf(row);
        row.manual &= !isHandedBack(row);
        // Without a leader nothing can be copied, and nobody knows which replica could be spared.
        boolean led = row.state.hasLeader();
        while (led && row.sites().size() > goal) {
            row.remove(leastUseful(row));
        }
        for (Site site : row.sites()) {
            if (mustLeave(row, site)) {
                rehouse(row, site);
            }
        }
        grow(row, goal);
        if (led) {
            row.wanted = Math.min(goal, Math.max(row.wanted, row.sites().size()));
        }
    }

    private static Site leastUseful(Row row) {
        return Collections.max(
                row.sites(),
                Comparator.comparing((Site site) -> !site.stays())
                        .thenComparing(site -> !row.state.inSync().contains(site.id))
                        .thenComparing(site -> !row.topic.pin.allows(site.rack))
                        .thenComparingInt(site -> row.inRack(site.rack, site))
                        .thenComparingInt(site -> site.replicas));
    }

    private void rehouse(Row row, Site from) {
        Site heir = heirOf(row, from);
        if (heir != null && !heir.open) {
            // It is still starting. Waiting for it saves copying its share twice.
            return;
        }
        Site to = !row.state.hasLeader() ? null : heir != null ? heir : layout.destination(row, from);
        if (to != null) {
            row.replace(from, to);
        } else if (row.isAdding(from)) {
            giveUp(row, from);
        } else {
            draft.noteStuck(row, whyStuck(row), from.id);
        }
    }

    /** The node that has taken the site's address, if it can take this replica too. */
    private @Nullable Site heirOf(Row row, Site from) {
        Site heir = layout.site(from.standing.successor());
        return heir != null
                        && heir.standing.isInService()
                        && !heir.lost
                        && row.topic.pin.allows(heir.rack)
                        && row.fitsOn(heir)
                ? heir
                : null;
    }

    /** The replica that the move was to drop stays instead, so that giving up never costs a copy. */
    private void giveUp(Row row, Site adding) {
        for (int nodeId : row.state.establishedReplicas()) {
            Site dropped = layout.site(nodeId);
            if (dropped != null && !row.sites().contains(dropped)) {
                row.replace(adding, dropped);
                return;
            }
        }
        if (row.sites().size() > 1) {
            row.remove(adding);
        }
    }

    private void grow(Row row, int goal) {
        while (row.sites().size() < goal) {
            Site to = row.state.hasLeader() ? layout.destination(row, null) : null;
            if (to == null) {
                Obstacle.Cause cause = whyStuck(row);
                // An elastic topic that has yet to gain a replica is missing nothing while a node is away.
                if (row.sites().size() < row.wanted || cause == Obstacle.Cause.NO_ROOM) {
                    draft.noteStuck(row, cause, Obstacle.NO_NODE);
                }
                return;
            }
            row.add(to);
        }
    }

    private Obstacle.Cause whyStuck(Row row) {
        return row.state.hasLeader() ? layout.whyNoDestination(row) : Obstacle.Cause.NO_LEADER;
    }
}
