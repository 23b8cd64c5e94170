package dev.headrace.coordinator.offsets;

import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.group.Committer;
import dev.headrace.coordinator.group.WireText;
import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.OffsetCommitResponse;

/**
 * An OffsetCommit request, checked against the cluster's topics. As in Kafka, an unknown partition outranks any error
 * of the group, which outranks oversized metadata.
 */
public final class OffsetCommit {
    private record Entry(KnownTopic topic, OffsetCommitRequestPartition partition, boolean metadataFits) {
        PartitionId id() {
            return new PartitionId(topic.id(), partition.partitionIndex());
        }
    }

    private final OffsetCommitRequestData request;
    private final short version;
    private final OffsetCommitResponse.Builder response;
    private final List<Entry> entries = new ArrayList<>();

    public OffsetCommit(OffsetCommitRequestData request, short version, ClusterView cluster) {
        boolean byId = OffsetCommitResponse.useTopicIds(version);
        int maxMetadataLength = cluster.settings().offsets().maxMetadataLength();
        this.request = request;
        this.version = version;
        this.response = OffsetCommitResponse.newBuilder(byId);
        for (OffsetCommitRequestTopic named : request.topics()) {
            KnownTopic topic = byId ? cluster.topic(named.topicId()) : cluster.topic(named.name());
            if (topic == null) {
                // Before it gives up partitions, the Java consumer retries UNKNOWN_TOPIC_ID for minutes (KAFKA-16224).
                boolean mayAppear = byId && !cluster.wasDeleted(named.topicId());
                response.addPartitions(
                        named.topicId(),
                        named.name(),
                        named.partitions(),
                        OffsetCommitRequestPartition::partitionIndex,
                        mayAppear ? Errors.UNKNOWN_TOPIC_ID : Errors.UNKNOWN_TOPIC_OR_PARTITION);
                continue;
            }
            for (OffsetCommitRequestPartition partition : named.partitions()) {
                String metadata = metadataOf(partition);
                var entry =
                        new Entry(topic, partition, metadata.length() <= maxMetadataLength && WireText.fits(metadata));
                if (topic.has(partition.partitionIndex())) {
                    entries.add(entry);
                } else {
                    report(entry, Errors.UNKNOWN_TOPIC_OR_PARTITION);
                }
            }
        }
    }

    public String groupId() {
        return request.groupId();
    }

    /** Whether any partition exists. If none does, the group is not asked. */
    public boolean concernsGroup() {
        return !entries.isEmpty();
    }

    public List<PartitionId> partitions() {
        return entries.stream().map(Entry::id).toList();
    }

    public Committer committer() {
        return new Committer(
                request.memberId(),
                request.groupInstanceId(),
                request.generationIdOrMemberEpoch(),
                version >= 9 ? Committer.Via.COMMIT : Committer.Via.OLD_COMMIT);
    }

    /** The records to write in this decision. */
    public List<GroupRecord.Offset> records(Effects<?> effects) {
        long nowMs = effects.wallClockMs();
        long expiresAtMs = expiresAtMs(nowMs);
        var records = new ArrayList<GroupRecord.Offset>(entries.size());
        for (Entry entry : entries) {
            if (entry.metadataFits()) {
                OffsetCommitRequestPartition partition = entry.partition();
                var offset = new CommittedOffset(
                        partition.committedOffset(),
                        partition.committedLeaderEpoch(),
                        metadataOf(partition),
                        nowMs,
                        expiresAtMs,
                        effects.nextOffset());
                records.add(new GroupRecord.Offset(request.groupId(), entry.id(), offset));
            }
        }
        return records;
    }

    /** Builds the reply, once, from the group's verdict. */
    public OffsetCommitResponseData reply(Errors verdict) {
        boolean wantsGeneration = verdict == Errors.GROUP_ID_NOT_FOUND && version < 9;
        Errors error = wantsGeneration ? Errors.ILLEGAL_GENERATION : verdict;
        for (Entry entry : entries) {
            report(entry, error != Errors.NONE || entry.metadataFits() ? error : Errors.OFFSET_METADATA_TOO_LARGE);
        }
        return response.build().data();
    }

    private void report(Entry entry, Errors error) {
        response.addPartition(
                entry.topic().id(), entry.topic().name(), entry.partition().partitionIndex(), error);
    }

    private long expiresAtMs(long nowMs) {
        long retentionMs = request.retentionTimeMs();
        if (retentionMs == -1) {
            return CommittedOffset.NO_EXPIRY_GIVEN;
        }
        // Clients say "for ever" with Long.MAX_VALUE, which must not wrap into the past.
        return nowMs + Math.min(Math.max(0, retentionMs), Long.MAX_VALUE - nowMs);
    }

    private static String metadataOf(OffsetCommitRequestPartition partition) {
        return Objects.requireNonNullElse(partition.committedMetadata(), "");
    }
}
