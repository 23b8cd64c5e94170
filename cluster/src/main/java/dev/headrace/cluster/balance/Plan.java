package dev.headrace.cluster.balance;

import dev.headrace.cluster.command.MoveReplicas.Move;
import java.util.List;

/**
 * What to do next.
 *
 * @param start the moves to commit now, which fit in one command
 * @param waiting those that are planned, but for which the limits on moves at a time leave no place yet
 */
public record Plan(Purpose purpose, List<Move> start, MoveReport.Work waiting, List<Obstacle> obstacles) {
    public static final Plan NONE = new Plan(Purpose.NONE, List.of(), MoveReport.Work.NONE, List.of());

    /** What the moves are for, the most urgent first. A plan serves the first purpose that needs any. */
    public enum Purpose {
        REPAIR("restore, rehouse or resize partitions"),
        RACKS("put replicas in the right racks"),
        REPLICAS("even out replicas"),
        LEADERS("even out leaders"),
        DISKS("even out disk use"),
        NONE("do nothing");

        private final String aim;

        Purpose(String aim) {
            this.aim = aim;
        }

        /** It completes "moves to ...". */
        public String aim() {
            return aim;
        }
    }
}
