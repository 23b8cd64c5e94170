package dev.headrace.cluster.raft;

import dev.headrace.cluster.Endpoint;
import java.util.List;
import org.apache.kafka.common.Uuid;

/**
 * The Raft group as one node sees it. An index, id or age that is not known is -1.
 *
 * @param lastIndex of this node's log
 * @param members by node id, this node among them
 */
public record QuorumStatus(
        Role role,
        int leaderId,
        long term,
        long lastIndex,
        long commitIndex,
        long appliedIndex,
        long snapshotIndex,
        List<Peer> members) {

    /** A node's part in the group. */
    public enum Role {
        LEADER,
        CANDIDATE,
        FOLLOWER,
        LISTENER
    }

    /**
     * One member.
     *
     * @param commitIndex the highest that it is known to hold and to know as committed
     * @param silentMs since it was last heard; a leader knows that of everyone, and the others of their leader
     */
    public record Peer(
            int nodeId, Uuid directoryId, Endpoint address, boolean votes, long commitIndex, long silentMs) {}
}
