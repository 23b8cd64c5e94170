package dev.headrace.server.report;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.raft.QuorumStatus;
import dev.headrace.protocol.PartitionId;
import dev.headrace.replication.ReplicaReport;
import dev.headrace.server.report.NodeReport.Follower;
import dev.headrace.server.report.NodeReport.Replica;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a node's parts say into its report.
 *
 * @param leaderEnds the end offsets of partitions that other nodes lead, as far as they answered
 */
record OwnReport(int nodeId, ClusterImage image, Map<PartitionId, Long> leaderEnds) {
    private static final int END_BYTES = 2 * Long.BYTES + Integer.BYTES + Long.BYTES;

    static byte[] encodePulse(long appliedIndex) {
        return ByteBuffer.allocate(Long.BYTES).putLong(appliedIndex).array();
    }

    /** Gives -1, for which nobody waits, if the answer is cut short. */
    static long decodePulse(byte[] answer) {
        return answer.length < Long.BYTES ? -1 : ByteBuffer.wrap(answer).getLong();
    }

    static byte[] encodeLeaderEnds(List<ReplicaReport> replicas) {
        List<ReplicaReport> led = replicas.stream().filter(ReplicaReport::leads).toList();
        ByteBuffer out = ByteBuffer.allocate(led.size() * END_BYTES);
        for (ReplicaReport replica : led) {
            Uuid topic = replica.partition().topicId();
            out.putLong(topic.getMostSignificantBits()).putLong(topic.getLeastSignificantBits());
            out.putInt(replica.partition().index()).putLong(replica.offsets().end());
        }
        return out.array();
    }

    static Map<PartitionId, Long> decodeLeaderEnds(Iterable<byte[]> answers) {
        Map<PartitionId, Long> ends = new HashMap<>();
        for (byte[] answer : answers) {
            for (ByteBuffer in = ByteBuffer.wrap(answer); in.remaining() >= END_BYTES; ) {
                ends.merge(new PartitionId(new Uuid(in.getLong(), in.getLong()), in.getInt()), in.getLong(), Math::max);
            }
        }
        return ends;
    }

    NodeReport of(QuorumStatus quorum, Map<Integer, Long> heartbeatAgesMs, @Nullable List<ReplicaReport> held) {
        List<Replica> replicas = new ArrayList<>();
        for (ReplicaReport report : held == null ? List.<ReplicaReport>of() : held) {
            Topic topic = image.topic(report.partition().topicId());
            PartitionState state = image.partition(report.partition());
            if (topic != null && state != null) {
                replicas.add(replica(report, topic, state));
            }
        }
        replicas.sort(Comparator.comparing(OwnReport::isWell)
                .thenComparing(Replica::topic)
                .thenComparing(Replica::partition));
        return new NodeReport(
                nodeId,
                Instant.now().truncatedTo(ChronoUnit.MILLIS).toString(),
                raft(quorum),
                image.nodes().stream()
                        .map(node -> new NodeReport.Heartbeat(node.id(), heartbeatAgesMs.get(node.id())))
                        .toList(),
                held == null ? null : replicas.size(),
                replicas.stream().limit(NodeReport.MAX_REPLICAS).toList());
    }

    private static boolean isWell(Replica replica) {
        return replica.damage() == null
                && replica.inSync()
                && replica.followers().stream().allMatch(Follower::inSync);
    }

    private Replica replica(ReplicaReport report, Topic topic, PartitionState state) {
        long end = report.offsets().end();
        List<Follower> followers = report.followers().stream()
                .map(follower -> new Follower(
                        follower.nodeId(),
                        state.inSync().contains(follower.nodeId()),
                        known(follower.storedOffset()),
                        follower.storedOffset() < 0 ? null : Math.max(0, end - follower.storedOffset())))
                .toList();
        return new Replica(
                topic.name(),
                report.partition().index(),
                report.leads() ? "leader" : "follower",
                report.leaderEpoch(),
                state.inSync().contains(nodeId),
                report.offsets().start(),
                report.offsets().highWatermark(),
                end,
                report.leads() ? slowest(followers) : behindLeader(report),
                followers,
                report.damage());
    }

    private static @Nullable Long slowest(List<Follower> followers) {
        long most = 0;
        for (Follower follower : followers) {
            Long lag = follower.lag();
            if (lag == null) {
                return null;
            }
            most = Math.max(most, lag);
        }
        return most;
    }

    private @Nullable Long behindLeader(ReplicaReport report) {
        Long leaderEnd = leaderEnds.get(report.partition());
        return leaderEnd == null
                ? null
                : Math.max(0, leaderEnd - report.offsets().end());
    }

    private static NodeReport.Raft raft(QuorumStatus quorum) {
        return new NodeReport.Raft(
                quorum.role().name().toLowerCase(Locale.ROOT),
                quorum.leaderId() < 0 ? null : quorum.leaderId(),
                quorum.term(),
                known(quorum.lastIndex()),
                known(quorum.commitIndex()),
                known(quorum.appliedIndex()),
                known(quorum.snapshotIndex()),
                quorum.members().stream()
                        .map(peer -> new NodeReport.RaftMember(
                                peer.nodeId(), peer.votes(), known(peer.commitIndex()), known(peer.silentMs())))
                        .toList());
    }

    private static @Nullable Long known(long value) {
        return value < 0 ? null : value;
    }
}
