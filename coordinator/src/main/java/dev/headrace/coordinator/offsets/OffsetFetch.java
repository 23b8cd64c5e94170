package dev.headrace.coordinator.offsets;

import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopics;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.OffsetFetchRequest;
import org.jspecify.annotations.Nullable;

/** Answers one group's part of an OffsetFetch request. What was never committed is -1, and no error. */
public final class OffsetFetch {
    private final Map<PartitionId, CommittedOffset> offsets;
    private final Set<PartitionId> withheld;
    private final ClusterView cluster;

    /** @param requireStable whether to withhold offsets that an open transaction may still change (KIP-447) */
    public OffsetFetch(String groupId, boolean requireStable, OffsetStore store, ClusterView cluster) {
        this.offsets = store.of(groupId);
        this.withheld = requireStable ? store.unstable(groupId) : Set.of();
        this.cluster = cluster;
    }

    public OffsetFetchResponseGroup reply(OffsetFetchRequestGroup request, short version) {
        return new OffsetFetchResponseGroup()
                .setGroupId(request.groupId())
                .setTopics(
                        request.topics() == null
                                ? all()
                                : named(request.topics(), OffsetFetchRequest.useTopicIds(version)));
    }

    private List<OffsetFetchResponseTopics> all() {
        var topics = new TreeMap<String, OffsetFetchResponseTopics>();
        offsets.keySet().forEach(partition -> {
            KnownTopic topic = cluster.topic(partition.topicId());
            if (topic != null) {
                topics.computeIfAbsent(
                                topic.name(),
                                name -> new OffsetFetchResponseTopics()
                                        .setName(name)
                                        .setTopicId(topic.id()))
                        .partitions()
                        .add(partition(partition));
            }
        });
        var byIndex = Comparator.comparingInt(OffsetFetchResponsePartitions::partitionIndex);
        topics.values().forEach(topic -> topic.partitions().sort(byIndex));
        return new ArrayList<>(topics.values());
    }

    private List<OffsetFetchResponseTopics> named(List<OffsetFetchRequestTopics> wanted, boolean byId) {
        var answered = new ArrayList<OffsetFetchResponseTopics>();
        var unknownIds = new ArrayList<OffsetFetchResponseTopics>();
        for (OffsetFetchRequestTopics named : wanted) {
            KnownTopic topic = byId ? cluster.topic(named.topicId()) : cluster.topic(named.name());
            Errors error = byId && topic == null ? Errors.UNKNOWN_TOPIC_ID : Errors.NONE;
            var reply = new OffsetFetchResponseTopics().setName(named.name()).setTopicId(named.topicId());
            for (int index : named.partitionIndexes()) {
                reply.partitions()
                        .add(
                                topic == null
                                        ? partition(index, null).setErrorCode(error.code())
                                        : partition(new PartitionId(topic.id(), index)));
            }
            (error == Errors.NONE ? answered : unknownIds).add(reply);
        }
        answered.addAll(unknownIds);
        return answered;
    }

    private OffsetFetchResponsePartitions partition(PartitionId id) {
        return withheld.contains(id)
                ? partition(id.index(), null).setErrorCode(Errors.UNSTABLE_OFFSET_COMMIT.code())
                : partition(id.index(), offsets.get(id));
    }

    private static OffsetFetchResponsePartitions partition(int index, @Nullable CommittedOffset offset) {
        return new OffsetFetchResponsePartitions()
                .setPartitionIndex(index)
                .setCommittedOffset(offset == null ? -1 : offset.offset())
                .setCommittedLeaderEpoch(offset == null ? -1 : offset.leaderEpoch())
                .setMetadata(offset == null ? "" : offset.metadata());
    }
}
