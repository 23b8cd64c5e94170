package dev.headrace.cluster.raft;

import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;

/**
 * Notices a leader that its own disk holds up. Ratis commits nothing that the leader has not synced, yet its heartbeats
 * go on, so one stalled disk would stop every change of leader or in-sync set in the cluster. One thread owns it.
 */
final class StallWatch {
    /** Counted in looks, so that a process that was paused does not blame its disk. */
    private static final int LOOKS_WITHOUT_PROGRESS = 2;

    private long stuckAtIndex = Long.MIN_VALUE;
    private int looks;

    /** Takes another look, and says whether entries have now waited too long for this leader. */
    boolean isStalled(RaftServer.Division division) {
        DivisionInfo info = division.getInfo();
        long appliedIndex = info.getLastAppliedIndex();
        boolean waiting =
                info.isLeader() && appliedIndex < division.getRaftLog().getNextIndex() - 1;
        looks = waiting && appliedIndex == stuckAtIndex ? looks + 1 : 0;
        stuckAtIndex = waiting ? appliedIndex : Long.MIN_VALUE;
        return looks >= LOOKS_WITHOUT_PROGRESS;
    }
}
