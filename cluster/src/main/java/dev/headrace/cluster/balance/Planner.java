package dev.headrace.cluster.balance;

import dev.headrace.cluster.settings.ClusterSettings;

/**
 * Chooses the next moves. The same situation always gives the same plan, and moves under way count as done.
 *
 * <p>It cannot oscillate, because a move for one {@link Plan.Purpose} makes a measure of that purpose strictly better,
 * whichever of the plan's other moves are made, and never harms a more urgent one. Only a change of leaders may
 * have to follow a move for disk use, and that never calls for another such move.
 */
public final class Planner {
    /** One plan looks no further ahead. */
    public static final int MAX_PLANNED = 10_000;

    private Planner() {}

    public static Plan plan(Situation situation) {
        var layout = new Layout(situation);
        var draft = new Draft();
        Plan.Purpose purpose = fill(draft, layout);
        return new Pacing(layout, purpose).split(draft);
    }

    private static Plan.Purpose fill(Draft draft, Layout layout) {
        new Repairs(layout, draft).plan();
        if (!draft.isEmpty()) {
            return Plan.Purpose.REPAIR;
        }
        if (layout.settings().get(ClusterSettings.BALANCE_PAUSED)) {
            return Plan.Purpose.NONE;
        }
        new RackSpread(layout, draft).plan();
        if (!draft.isEmpty()) {
            return Plan.Purpose.RACKS;
        }
        new ReplicaSpread(layout, draft).plan();
        if (!draft.isEmpty()) {
            return Plan.Purpose.REPLICAS;
        }
        new LeaderSpread(layout, draft).plan();
        if (draft.isEmpty()) {
            new LeaderExchange(layout, draft).plan();
        }
        if (!draft.isEmpty()) {
            return Plan.Purpose.LEADERS;
        }
        new DiskSpread(layout, draft).plan();
        return draft.isEmpty() ? Plan.Purpose.NONE : Plan.Purpose.DISKS;
    }
}
