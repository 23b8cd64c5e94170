package dev.headrace.server.transactions;

import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.markers.MarkerSink;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.records.Marker;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.Replicas;
import dev.headrace.server.groups.Groups;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/** Gives a marker to the partition's log or, in the offsets topic, to the group coordinator that owns the log. */
record LocalMarkers(Replicas replicas, Groups groups, Scheduler clock) implements MarkerSink {
    @Override
    public CompletableFuture<?> write(PartitionId partition, int leaderEpoch, Marker marker) {
        Topic offsets = replicas.image().topic(Topic.OFFSETS);
        if (offsets != null && offsets.id().equals(partition.topicId())) {
            return groups.endTransaction(partition.index(), leaderEpoch, marker);
        }
        PartitionLeader leader = replicas.leader(partition);
        if (leader == null || leader.epoch() != leaderEpoch) {
            throw new Refusal(Errors.NOT_LEADER_OR_FOLLOWER, "This node does not lead the partition in that epoch.");
        }
        return leader.appendMarker(marker, clock.wallClockMs());
    }

    @Override
    public void submit() {
        replicas.submit();
    }
}
