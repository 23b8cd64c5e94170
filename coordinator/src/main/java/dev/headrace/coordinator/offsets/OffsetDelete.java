package dev.headrace.coordinator.offsets;

import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import java.util.HashSet;
import java.util.function.Predicate;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestPartition;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestTopic;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.OffsetDeleteResponse;

/** Decides an OffsetDelete request (KIP-496): only offsets of topics that no member reads may go. */
public final class OffsetDelete {
    private OffsetDelete() {}

    public static OffsetDeleteResponseData decide(
            OffsetDeleteRequestData request,
            Group group,
            OffsetStore store,
            ClusterView cluster,
            Effects<GroupRecord> effects) {
        Predicate<String> isRead = group.subscription()
                .orElseThrow(() -> new Refusal(
                        Errors.NON_EMPTY_GROUP, "The group has members whose topics are unknown. Stop them first."));
        var unknown = new OffsetDeleteResponse.Builder();
        var known = new OffsetDeleteResponse.Builder();
        var unwanted = new HashSet<PartitionId>();
        for (OffsetDeleteRequestTopic named : request.topics()) {
            KnownTopic topic = cluster.topic(named.name());
            if (topic == null) {
                unknown.addPartitions(
                        named.name(),
                        named.partitions(),
                        OffsetDeleteRequestPartition::partitionIndex,
                        Errors.UNKNOWN_TOPIC_OR_PARTITION);
                continue;
            }
            for (OffsetDeleteRequestPartition partition : named.partitions()) {
                var id = new PartitionId(topic.id(), partition.partitionIndex());
                if (!topic.has(id.index())) {
                    unknown.addPartition(topic.name(), id.index(), Errors.UNKNOWN_TOPIC_OR_PARTITION);
                } else if (isRead.test(topic.name())) {
                    known.addPartition(topic.name(), id.index(), Errors.GROUP_SUBSCRIBED_TO_TOPIC);
                } else {
                    known.addPartition(topic.name(), id.index(), Errors.NONE);
                    unwanted.add(id);
                }
            }
        }
        effects.writeInPieces(store.removalOf(request.groupId(), unwanted::contains));
        return unknown.merge(known.build().data()).build().data();
    }
}
