package dev.headrace.replication;

/**
 * Holds back appends while a leader that is being moved away passes on the last of its log, so that no request is cut
 * short and no {@code acks=1} record is lost. If the followers or the controller take too long, appends resume for as
 * long again, and the next try has twice the patience. The replication loop owns it.
 */
final class Farewell {
    private static final int FIRST_PATIENCE_TICKS = 20;
    private static final int MAX_PATIENCE_TICKS = 320;

    private enum Phase {
        IDLE,
        HOLDING,
        RESTING
    }

    private final PartitionLeader leader;
    private Phase phase = Phase.IDLE;
    private int patienceTicks = FIRST_PATIENCE_TICKS;
    private int ticks;

    Farewell(PartitionLeader leader) {
        this.leader = leader;
    }

    /** Returns whether the log has stopped growing. */
    boolean hold() {
        if (phase == Phase.IDLE) {
            enter(Phase.HOLDING);
        }
        return phase == Phase.HOLDING;
    }

    void callOff() {
        if (phase == Phase.HOLDING) {
            enter(Phase.IDLE);
        }
    }

    boolean isUnderWay() {
        return phase != Phase.IDLE;
    }

    void tick() {
        if (phase == Phase.IDLE || ++ticks < patienceTicks) {
            return;
        }
        if (phase == Phase.HOLDING) {
            enter(Phase.RESTING);
        } else {
            patienceTicks = Math.min(2 * patienceTicks, MAX_PATIENCE_TICKS);
            enter(Phase.IDLE);
        }
    }

    private void enter(Phase next) {
        phase = next;
        ticks = 0;
        leader.holdAppends(next == Phase.HOLDING);
    }
}
