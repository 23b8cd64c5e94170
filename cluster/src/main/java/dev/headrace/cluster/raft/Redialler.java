package dev.headrace.cluster.raft;

import java.io.IOException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;

/**
 * Keeps a voter able to ask for votes. gRPC waits up to two minutes before it dials a peer again that has long been
 * down, and Ratis cuts that wait short only on a leader. So a voter that is not leading drops its channels after each
 * election, and now and then while one drags on; the next request opens new ones.
 */
final class Redialler implements AutoCloseable {
    private static final long PERIOD_MS = 1_500;

    private final RaftServer.Division division;
    private final Roster roster;
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, task -> {
        var thread = new Thread(task, "headrace-raft-redial");
        thread.setDaemon(true);
        return thread;
    });
    private boolean wasLeaderless;
    private long settledTerm = -1;

    Redialler(RaftServer.Division division, Roster roster) {
        this.division = division;
        this.roster = roster;
        if (roster.voters() > 1) {
            var unused = timer.scheduleWithFixedDelay(this::check, PERIOD_MS, PERIOD_MS, TimeUnit.MILLISECONDS);
        }
    }

    private void check() {
        DivisionInfo info = division.getInfo();
        boolean leaderless = info.getLeaderId() == null;
        boolean due = leaderless ? wasLeaderless : (wasLeaderless || info.getCurrentTerm() != settledTerm);
        wasLeaderless = leaderless;
        settledTerm = info.getCurrentTerm();
        for (Roster.Seat seat : roster.seats()) {
            if (due && !info.isLeader() && !seat.peerId().equals(division.getId())) {
                division.getRaftServer()
                        .getServerRpc()
                        .handleException(seat.peerId(), new IOException("The channel may be backing off"), true);
            }
        }
    }

    @Override
    public void close() {
        timer.shutdown();
    }
}
