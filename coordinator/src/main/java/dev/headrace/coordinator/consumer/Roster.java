package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.assign.PartitionSet;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.Held;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.Profile;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.State;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.Target;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The durable state of a server-assigned group. Only {@link #apply} changes it, and no value in it is ever changed. */
final class Roster {
    private final String groupId;
    private final SortedMap<String, Member> members = new TreeMap<>();
    private final Map<String, PartitionSet> targets = new HashMap<>();
    private final Map<String, Holding> holdings = new HashMap<>();
    private final Map<PartitionId, String> holderIds = new HashMap<>();
    private final Map<String, String> memberIdByInstance = new HashMap<>();
    private final Limits limits;
    private Epochs epochs = Epochs.at(Epochs.FIRST, 0);
    private int classicCount;

    /** Every heartbeat asks, and few change anything. Null when it has to be worked out again. */
    private @Nullable Boolean handingOver;

    Roster(String groupId) {
        this.groupId = groupId;
        this.limits = new Limits(groupId);
    }

    void apply(GroupRecord record) {
        handingOver = null;
        if (record instanceof State state) {
            epochs = Objects.requireNonNull(state.value());
        } else if (record instanceof Profile profile) {
            applyProfile(profile.memberId(), profile.value());
        } else if (record instanceof Target target) {
            targets.compute(target.memberId(), (id, before) -> target.value());
        } else {
            var held = (Held) record;
            applyHolding(held.memberId(), held.value());
        }
    }

    private void applyProfile(String memberId, @Nullable Member member) {
        Member before = member == null ? members.remove(memberId) : members.put(memberId, member);
        if (before != null) {
            count(memberId, before, -1);
            memberIdByInstance.remove(before.instanceId(), memberId);
        }
        if (member != null) {
            count(memberId, member, 1);
            if (member.instanceId() != null) {
                memberIdByInstance.put(member.instanceId(), memberId);
            }
        }
    }

    private void count(String memberId, Member member, int sign) {
        limits.count(memberId, member, sign);
        classicCount += member.isClassic() ? sign : 0;
    }

    /** In a compacted log a partition may seem to have two holders for a while. The later record is the true one. */
    private void applyHolding(String memberId, @Nullable Holding holding) {
        Holding before = holding == null ? holdings.remove(memberId) : holdings.put(memberId, holding);
        if (before != null) {
            before.assigned().keySet().forEach(partition -> holderIds.remove(partition, memberId));
            before.revoking().keySet().forEach(partition -> holderIds.remove(partition, memberId));
        }
        if (holding != null) {
            holding.assigned().keySet().forEach(partition -> holderIds.put(partition, memberId));
            holding.revoking().keySet().forEach(partition -> holderIds.put(partition, memberId));
        }
    }

    String groupId() {
        return groupId;
    }

    Epochs epochs() {
        return epochs;
    }

    Limits limits() {
        return limits;
    }

    /** A live view, in the order of the ids. */
    SortedMap<String, Member> members() {
        return Collections.unmodifiableSortedMap(members);
    }

    Member member(String memberId) {
        return Objects.requireNonNull(members.get(memberId), "no such member");
    }

    @Nullable
    String memberIdOf(@Nullable String instanceId) {
        return memberIdByInstance.get(instanceId);
    }

    PartitionSet target(String memberId) {
        return targets.getOrDefault(memberId, PartitionSet.EMPTY);
    }

    Holding holding(String memberId) {
        return holdings.getOrDefault(memberId, Holding.NONE);
    }

    /** A live view. */
    Map<PartitionId, String> holderIds() {
        return Collections.unmodifiableMap(holderIds);
    }

    boolean isFreeFor(String memberId, PartitionId partition) {
        return holderIds.getOrDefault(partition, memberId).equals(memberId);
    }

    boolean hasOnlyClassicMembers() {
        return classicCount > 0 && classicCount == members.size();
    }

    boolean hasReachedTarget(String memberId) {
        return holding(memberId).hasReached(epochs.assignment(), target(memberId));
    }

    /** Whether any member that is present has news to come. */
    boolean isHandingOver() {
        if (handingOver == null) {
            handingOver = epochs.needsAssignment()
                    || members.keySet().stream()
                            .anyMatch(
                                    id -> !hasReachedTarget(id) && !holding(id).isAway());
        }
        return handingOver;
    }

    /** Under Kafka's name. */
    String state() {
        if (members.isEmpty()) {
            return "Empty";
        }
        if (epochs.needsAssignment()) {
            return "Assigning";
        }
        return members.keySet().stream().allMatch(this::hasReachedTarget) ? "Stable" : "Reconciling";
    }

    /** The sender of a request. It is refused unless it is a member, and if static the latest incarnation. */
    Member identify(String memberId, @Nullable String instanceId) {
        String currentId = memberIdByInstance.get(instanceId);
        if (currentId != null && !currentId.equals(memberId)) {
            throw new Refusal(
                    Errors.FENCED_INSTANCE_ID,
                    "Member " + Text.quote(currentId)
                            + " has taken over this instance id. Give each process a group.instance.id of its own.");
        }
        Member member = members.get(memberId);
        if (member == null || (instanceId != null && currentId == null)) {
            throw unknown(memberId);
        }
        return member;
    }

    Refusal unknown(String memberId) {
        return new Refusal(
                Errors.UNKNOWN_MEMBER_ID,
                Text.quote(memberId) + " is not a member of group " + Text.quote(groupId) + ". Join it again.");
    }

    List<GroupRecord> removalOf(String memberId) {
        var records = new ArrayList<GroupRecord>();
        if (holdings.containsKey(memberId)) {
            records.add(new Held(groupId, memberId, null));
        }
        if (targets.containsKey(memberId)) {
            records.add(new Target(groupId, memberId, null));
        }
        records.add(new Profile(groupId, memberId, null));
        return records;
    }

    /** Of the members and then the group. */
    List<GroupRecord> removal() {
        var records = new ArrayList<GroupRecord>();
        members.keySet().forEach(memberId -> records.addAll(removalOf(memberId)));
        records.add(new State(groupId, null));
        return records;
    }
}
