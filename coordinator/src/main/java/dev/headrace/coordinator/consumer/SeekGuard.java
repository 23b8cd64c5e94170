package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.Sessions;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.protocol.Errors;

/**
 * Keeps a seek's offsets until they have been read. A client rejoins in the background, under its old id, while its
 * application is still at work on a batch from before the seek. The commit of that batch then has a good epoch, and the
 * next poll would start from it. Within its rebalance timeout the application has polled again, so the guard ends then.
 * It is not stored.
 */
final class SeekGuard {
    private final Roster roster;
    private final GroupHost host;
    private final Sessions moved;
    private final Set<PartitionId> unread = new HashSet<>();

    SeekGuard(Roster roster, GroupHost host) {
        this.roster = roster;
        this.host = host;
        this.moved = new Sessions(host.effects(), memberId -> forgetIfOver());
    }

    /** Before the members are removed. */
    void begin(Set<PartitionId> partitions) {
        roster.members().forEach((memberId, member) -> moved.renew(memberId, member.rebalanceTimeoutMs()));
        unread.addAll(partitions);
        forgetIfOver();
    }

    private void forgetIfOver() {
        if (moved.size() == 0) {
            unread.clear();
        }
    }

    /** Whoever asks counts, since librdkafka does not say who it is. */
    void read(List<OffsetFetchRequestTopics> topics) {
        if (unread.isEmpty()) {
            return;
        }
        for (OffsetFetchRequestTopics named : topics) {
            KnownTopic topic = named.name().isEmpty()
                    ? host.cluster().topic(named.topicId())
                    : host.cluster().topic(named.name());
            if (topic != null) {
                named.partitionIndexes().forEach(index -> unread.remove(new PartitionId(topic.id(), index)));
            }
        }
    }

    void checkCommit(String memberId, List<PartitionId> partitions) {
        if (!moved.contains(memberId)) {
            return;
        }
        Holding holding = roster.holding(memberId);
        if (partitions.stream().anyMatch(partition -> unread.contains(partition) || !holding.has(partition))) {
            throw new Refusal(
                    Errors.STALE_MEMBER_EPOCH, "The group was moved after these records were read. Poll again.");
        }
    }

    void stop() {
        moved.clear();
    }
}
