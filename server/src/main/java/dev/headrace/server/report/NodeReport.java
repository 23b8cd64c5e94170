package dev.headrace.server.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One node's account of itself. What it does not know is null.
 *
 * @param replicaCount how many replicas it holds; null until it has opened them
 * @param replicas at most {@link #MAX_REPLICAS}, those in trouble first
 */
public record NodeReport(
        int node,
        String time,
        Raft raft,
        List<Heartbeat> heartbeats,
        @Nullable Integer replicaCount,
        List<Replica> replicas) {

    public static final int MAX_REPLICAS = 10_000;

    /** The node's part in the metadata group. The role is leader, candidate, follower or listener. */
    public record Raft(
            String role,
            @Nullable Integer leader,
            long term,
            @Nullable Long lastIndex,
            @Nullable Long commitIndex,
            @Nullable Long appliedIndex,
            @Nullable Long snapshotIndex,
            List<RaftMember> members) {}

    /** A member of that group. A leader knows how long each has been silent, and the others only their leader. */
    public record RaftMember(
            int node,
            boolean voter,
            @Nullable Long commitIndex,
            @Nullable Long silentMs) {}

    /** How long ago the controller is last known to have heard a node. */
    public record Heartbeat(int node, @Nullable Long ageMs) {}

    /**
     * A replica, whose role is leader or follower.
     *
     * @param lag in offsets: for a leader that of its slowest follower, and for a follower how far it is behind the
     *     leader's end, which it has to ask the leader
     */
    public record Replica(
            String topic,
            int partition,
            String role,
            int leaderEpoch,
            boolean inSync,
            long startOffset,
            long highWatermark,
            long endOffset,
            @Nullable Long lag,
            List<Follower> followers,
            @Nullable String damage) {}

    /** A follower as its leader sees it. Offset and lag are null while the two are not in touch. */
    public record Follower(
            int node,
            boolean inSync,
            @Nullable Long storedOffset,
            @Nullable Long lag) {}
}
