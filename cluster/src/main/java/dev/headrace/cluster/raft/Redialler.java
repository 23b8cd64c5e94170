package dev.headrace.cluster.raft;

import java.io.IOException;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;

/**
 * Keeps a voter able to ask for votes. gRPC waits up to two minutes before it dials a peer again that has long been
 * down, and Ratis cuts that wait short only on a leader. So a voter that is not leading drops its channels after each
 * election, and now and then while one drags on; the next request opens new ones.
 */
final class Redialler {
    private final RaftServer.Division division;
    private final Roster roster;
    private boolean wasLeaderless;
    private long settledTerm = -1;

    Redialler(RaftServer.Division division, Roster roster) {
        this.division = division;
        this.roster = roster;
    }

    /** One thread calls this, a little less often than an election times out. */
    void check() {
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
}
