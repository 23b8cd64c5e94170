package dev.headrace.cluster.raft;

import java.io.IOException;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;

/**
 * Keeps a voter able to ask for votes. gRPC waits up to two minutes before it dials a peer again that has long been
 * down, and Ratis cuts that wait short only on a leader. So a voter that is not leading drops its channels after each
 * election, and now and then while one drags on; the next request opens new ones.
 */
final class Redialler {
    private boolean wasLeaderless;
    private long settledTerm = -1;

    /** One thread calls this, a little less often than an election times out. */
    void check(RaftServer.Division division) {
        DivisionInfo info = division.getInfo();
        boolean leaderless = info.getLeaderId() == null;
        boolean due = leaderless ? wasLeaderless : (wasLeaderless || info.getCurrentTerm() != settledTerm);
        wasLeaderless = leaderless;
        settledTerm = info.getCurrentTerm();
        for (RaftPeer voter : division.getRaftConf().getAllPeers()) {
            if (due && !info.isLeader() && !voter.getId().equals(division.getId())) {
                division.getRaftServer()
                        .getServerRpc()
                        .handleException(voter.getId(), new IOException("The channel may be backing off"), true);
            }
        }
    }
}
