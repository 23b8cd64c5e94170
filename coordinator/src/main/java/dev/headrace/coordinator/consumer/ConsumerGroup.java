package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.classic.ClassicProtocol;
import dev.headrace.coordinator.classic.ConsumerBytes;
import dev.headrace.coordinator.classic.Join;
import dev.headrace.coordinator.group.Committer;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.Holder;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.records.GroupKind;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.coordinator.runtime.Reply;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;

/** A group whose partitions the broker assigns (KIP-848). The coordinator's thread owns it. */
public final class ConsumerGroup implements Group, ClassicProtocol {
    private final GroupHost host;
    private final Roster roster;
    private final Membership membership;
    private final Heartbeats heartbeats;
    private final ClassicMembers classicMembers;
    private final Downgrade downgrade;
    private final SeekGuard seekGuard;

    public ConsumerGroup(String groupId, GroupHost host) {
        this.host = host;
        this.roster = new Roster(groupId);
        this.membership = new Membership(roster, host, this::considerDowngrade);
        this.heartbeats = new Heartbeats(roster, membership, host);
        this.classicMembers = new ClassicMembers(roster, membership, host);
        this.seekGuard = new SeekGuard(roster, host);
        this.downgrade = new Downgrade(roster, membership, host);
    }

    @Override
    public GroupKind kind() {
        return GroupKind.CONSUMER;
    }

    @Override
    public void apply(GroupRecord.Part record) {
        roster.apply(record);
    }

    @Override
    public void resume() {
        membership.resume();
        membership.planner().check();
    }

    @Override
    public void clusterChanged() {
        membership.planner().check();
        considerDowngrade();
    }

    @Override
    public List<GroupRecord> removal() {
        return roster.removal();
    }

    @Override
    public void discard() {
        membership.stop();
        seekGuard.stop();
        classicMembers.forgetInvitations();
    }

    void beat(Beat beat, Reply<ConsumerGroupHeartbeatResponseData> reply) {
        heartbeats.handle(beat, reply);
    }

    @Override
    public void join(Join join, Reply<JoinGroupResponseData> reply) {
        classicMembers.join(join, reply);
    }

    @Override
    public void sync(SyncGroupRequestData request, Reply<SyncGroupResponseData> reply) {
        reply.send(classicMembers.sync(request));
        considerDowngrade();
    }

    @Override
    public Errors heartbeat(HeartbeatRequestData request) {
        return classicMembers.heartbeat(request);
    }

    @Override
    public List<Errors> leave(List<MemberIdentity> members) {
        return members.stream().map(classicMembers::leave).toList();
    }

    private void considerDowngrade() {
        downgrade.consider();
    }

    @Override
    public Map<String, ClientIdentity> clients() {
        var clients = new HashMap<String, ClientIdentity>();
        roster.members().forEach((memberId, member) -> clients.put(memberId, member.client()));
        return clients;
    }

    @Override
    public Map<PartitionId, Holder> holders() {
        var holders = new HashMap<PartitionId, Holder>();
        roster.holderIds()
                .forEach((partition, memberId) -> holders.put(
                        partition, new Holder(memberId, roster.member(memberId).client())));
        return holders;
    }

    @Override
    public void endMemberships(Set<PartitionId> moved) {
        classicMembers.forgetInvitations();
        seekGuard.begin(moved);
        membership.removeAll();
    }

    /** As in Kafka, whose tools then ask with ConsumerGroupDescribe. */
    @Override
    public DescribedGroup describe() {
        throw new Refusal(
                Errors.GROUP_ID_NOT_FOUND, "Group " + Text.quote(roster.groupId()) + " is not a classic group.");
    }

    ConsumerGroupDescribeResponseData.DescribedGroup describeInFull() {
        return Replies.described(roster, host.cluster());
    }

    @Override
    public ListedGroup listing() {
        return new ListedGroup()
                .setGroupId(roster.groupId())
                .setProtocolType(ConsumerBytes.PROTOCOL_TYPE)
                .setGroupState(roster.state())
                .setGroupType(kind().label());
    }

    @Override
    public boolean isEmpty() {
        return roster.members().isEmpty();
    }

    @Override
    public boolean isAbandoned() {
        return isEmpty();
    }

    @Override
    public void admitCommit(Committer committer, List<PartitionId> partitions) {
        Fencing.checkCommit(roster, committer, partitions);
        seekGuard.checkCommit(committer.memberId(), partitions);
    }

    @Override
    public void admitFetch(OffsetFetchRequestGroup request) {
        Fencing.checkFetch(roster, request.memberId(), request.memberEpoch());
        if (request.topics() != null) {
            seekGuard.read(request.topics());
        }
    }

    @Override
    public Optional<Predicate<String>> subscription() {
        var named = new HashSet<String>();
        roster.members()
                .values()
                .forEach(member -> named.addAll(member.interest().topics()));
        return Optional.of(topic -> named.contains(topic)
                || roster.limits().regexes().stream()
                        .anyMatch(regex -> membership.planner().mayMatch(regex, topic)));
    }

    @Override
    public long retentionStartMs() {
        return isEmpty() ? roster.epochs().emptySinceMs() : 0;
    }
}
