package dev.headrace.coordinator.claimed;

import dev.headrace.coordinator.claimed.Requests.StartOffset;
import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;

/** Keeps the offsets that members bring, and commits them in one step when the last slot is filled. */
final class CoordinatedStart {

    private final Roster roster;
    private final GroupHost host;

    CoordinatedStart(Roster roster, GroupHost host) {
        this.roster = roster;
        this.host = host;
    }

    static Map<PartitionId, Long> clamp(
            List<StartOffset> given, Terms terms, Map<PartitionId, LogBounds> bounds, ClusterView cluster) {
        var offsets = new LinkedHashMap<PartitionId, Long>();
        for (StartOffset each : given) {
            var named = new TopicPartition(each.topic(), each.partition());
            PartitionId partition = Topics.inGroup(named, terms, cluster);
            offsets.put(
                    partition, LogBounds.require(bounds.get(partition), named).clamp(each.offset()));
        }
        return offsets;
    }

    /** They replace any that the member brought before. */
    void bring(String memberId, Map<PartitionId, Long> offsets) {
        Terms terms = roster.terms();
        if (!terms.awaitsSlots()) {
            return;
        }
        if (offsets.isEmpty()) {
            withdraw(memberId);
        } else if (!offsets.equals(roster.startOffsets().get(memberId))) {
            host.effects().write(new ClaimedRecord.OfStart(roster.groupId(), memberId, offsets));
        }
        if (Objects.equals(terms.slots(), roster.members().size())) {
            open(terms);
        }
    }

    void withdraw(String memberId) {
        if (roster.startOffsets().containsKey(memberId)) {
            host.effects().write(new ClaimedRecord.OfStart(roster.groupId(), memberId, null));
        }
    }

    private void open(Terms terms) {
        Terms.Gate gate = Objects.requireNonNull(terms.gate());
        var settled = new LinkedHashMap<PartitionId, Long>();
        for (Map<PartitionId, Long> brought : roster.startOffsets().values()) {
            brought.forEach((partition, offset) -> settled.merge(partition, offset, gate.onConflict()::choose));
        }
        settled.keySet().removeIf(partition -> host.cluster().wasDeleted(partition.topicId()));
        settled.forEach((partition, offset) -> Claims.writeOffset(host, roster.groupId(), partition, offset));
        List.copyOf(roster.startOffsets().keySet()).forEach(this::withdraw);
        host.effects().write(new ClaimedRecord.OfTerms(roster.groupId(), terms.opened()));
        Chronicle.tell(
                host,
                "Group {} has all its members, and starts from {} with {} offsets",
                Text.quote(roster.groupId()),
                Text.quote(gate.sessionKey()),
                settled.size());
    }
}
