package dev.headrace.coordinator.classic;

import dev.headrace.coordinator.group.Committer;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.Holder;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.records.GroupKind;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.coordinator.runtime.Reply;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A group that uses JoinGroup and SyncGroup, or only stores offsets. The coordinator's thread owns it. */
public final class ClassicGroup implements Group, ClassicProtocol {
    private static final Logger LOG = LoggerFactory.getLogger(ClassicGroup.class);

    private final GroupHost host;
    private final Roster roster;
    private final Rebalance rebalance;
    private final Effects<GroupRecord> effects;

    /** The digest of the policy that the assignment was last held against. No policy has 0. */
    private long checkedPolicy;

    public ClassicGroup(String groupId, GroupHost host) {
        this.host = host;
        this.effects = host.effects();
        this.roster = new Roster(groupId);
        this.rebalance = new Rebalance(roster, effects);
    }

    /** The record that creates a group without members. */
    public static GroupRecord.Head creation(String groupId, long nowMs) {
        return new ClassicRecord.State(groupId, Generation.first(nowMs));
    }

    @Override
    public GroupKind kind() {
        return GroupKind.CLASSIC;
    }

    @Override
    public void apply(GroupRecord.Part record) {
        roster.apply(record);
    }

    @Override
    public void resume() {
        rebalance.resume();
    }

    @Override
    public void clusterChanged() {
        // The members watch the topics themselves, and the settings are read when they are needed.
        Policing policing = policing();
        if (roster.phase() == Phase.STABLE && policing.digest() != checkedPolicy) {
            checkedPolicy = policing.digest();
            if (policing.needsNewRound()) {
                rebalance.membersChanged("its policy changed");
            }
        }
    }

    private Policing policing() {
        return new Policing(roster, host.cluster().rulesOf(roster.groupId()));
    }

    @Override
    public List<GroupRecord> removal() {
        return roster.removal();
    }

    @Override
    public void discard() {
        rebalance.stop();
    }

    public ClassicImage image() {
        return roster.image();
    }

    @Override
    public void join(Join join, Reply<JoinGroupResponseData> reply) {
        if (policing().forbids(join)) {
            // Clients show this code to the application; the reply has no room for more.
            reply.send(Replies.joinRefused(join.memberId(), Errors.POLICY_VIOLATION));
            return;
        }
        effects.footprint()
                .checkRoomFor(List.of(new ClassicRecord.Member(roster.groupId(), join.memberId(), join.profile())));
        new Admission(roster, rebalance, host.cluster().settings().membership(), join, reply).decide(host::newId);
    }

    @Override
    public void sync(SyncGroupRequestData request, Reply<SyncGroupResponseData> reply) {
        Errors error = checkSync(request);
        if (error != Errors.NONE) {
            reply.send(Replies.syncRefused(error));
            return;
        }
        if (roster.phase() != Phase.STABLE && roster.isLeader(request.memberId())) {
            checkRoomFor(request.assignments());
        }
        rebalance.holdSync(request.memberId(), reply);
        if (roster.phase() == Phase.STABLE) {
            rebalance.releaseSyncs();
        } else if (roster.isLeader(request.memberId())) {
            assign(request.assignments());
        }
    }

    private void checkRoomFor(List<SyncGroupRequestAssignment> given) {
        var records = new HashMap<String, GroupRecord>();
        for (SyncGroupRequestAssignment each : given) {
            if (roster.members().containsKey(each.memberId())) {
                records.put(
                        each.memberId(),
                        new ClassicRecord.Assignment(roster.groupId(), each.memberId(), Bytes.wrap(each.assignment())));
            }
        }
        effects.footprint().checkRoomFor(List.copyOf(records.values()));
    }

    private Errors checkSync(SyncGroupRequestData request) {
        Errors error = roster.identify(request.memberId(), request.groupInstanceId(), request.generationId());
        if (error != Errors.NONE) {
            return error;
        }
        Generation generation = roster.generation();
        if (differ(request.protocolType(), generation.protocolType())
                || differ(request.protocolName(), generation.protocolName())) {
            return Errors.INCONSISTENT_GROUP_PROTOCOL;
        }
        return roster.phase() == Phase.JOINING ? Errors.REBALANCE_IN_PROGRESS : Errors.NONE;
    }

    private static boolean differ(@Nullable String claimed, @Nullable String actual) {
        return claimed != null && actual != null && !claimed.equals(actual);
    }

    /** A member that the leader left out gets no bytes, and an assignment for a stranger is dropped. */
    private void assign(List<SyncGroupRequestAssignment> given) {
        var assignments = new HashMap<String, byte[]>();
        roster.members().keySet().forEach(memberId -> assignments.put(memberId, new byte[0]));
        given.forEach(each -> assignments.replace(each.memberId(), each.assignment()));
        long sizeBytes =
                assignments.values().stream().mapToLong(bytes -> bytes.length).sum();
        if (sizeBytes > Roster.MAX_GROUP_BYTES) {
            LOG.warn(
                    "Group {} was assigned {} bytes, and the limit is {}. Split it into smaller groups.",
                    Text.quote(roster.groupId()),
                    sizeBytes,
                    Roster.MAX_GROUP_BYTES);
            rebalance.refuseSyncs(Errors.UNKNOWN_SERVER_ERROR);
            rebalance.membersChanged("its assignment was too large");
            return;
        }
        storeWithinPolicy(assignments);
        rebalance.store(roster.generation().entering(Phase.STABLE, effects.wallClockMs()));
        rebalance.releaseSyncs();
    }

    private void storeWithinPolicy(Map<String, byte[]> assignments) {
        Policing policing = policing();
        checkedPolicy = policing.digest();
        Long trimmedUnder = null;
        for (var each : assignments.entrySet()) {
            Bytes given = Bytes.wrap(each.getValue());
            Bytes allowed = policing.trim(each.getKey(), given);
            if (!allowed.equals(given)) {
                trimmedUnder = checkedPolicy;
            }
            rebalance.store(each.getKey(), allowed);
        }
        if (!Objects.equals(trimmedUnder, roster.trimmedUnder())) {
            effects.write(new ClassicRecord.Trimmed(roster.groupId(), trimmedUnder));
        }
    }

    @Override
    public Errors heartbeat(HeartbeatRequestData request) {
        Errors error = roster.identify(request.memberId(), request.groupInstanceId(), request.generationId());
        if (error != Errors.NONE) {
            return error;
        }
        rebalance.renewSession(request.memberId());
        return roster.phase() == Phase.JOINING ? Errors.REBALANCE_IN_PROGRESS : Errors.NONE;
    }

    /** All who leave share one rebalance. */
    @Override
    public List<Errors> leave(List<MemberIdentity> members) {
        var errors = new ArrayList<Errors>();
        members.forEach(member -> errors.add(leaveOne(member)));
        int first = errors.indexOf(Errors.NONE);
        if (first >= 0) {
            MemberIdentity member = members.get(first);
            rebalance.membersChanged(Text.quote(Objects.requireNonNullElse(member.groupInstanceId(), member.memberId()))
                    + " left" + (member.reason() == null ? "" : ": " + Text.quote(member.reason())));
        }
        return errors;
    }

    private Errors leaveOne(MemberIdentity member) {
        // An administrator removes a static member by its instance id alone.
        String memberId = member.memberId().isEmpty() ? roster.memberIdOf(member.groupInstanceId()) : member.memberId();
        if (memberId == null) {
            return Errors.UNKNOWN_MEMBER_ID;
        }
        if (rebalance.invited().remove(memberId)) {
            return Errors.NONE;
        }
        Errors error = roster.identify(memberId, member.groupInstanceId());
        if (error == Errors.NONE) {
            rebalance.remove(memberId, Errors.UNKNOWN_MEMBER_ID);
        }
        return error;
    }

    @Override
    public void endMemberships(Set<PartitionId> moved) {
        rebalance.removeAll();
    }

    @Override
    public Map<String, ClientIdentity> clients() {
        var clients = new HashMap<String, ClientIdentity>();
        roster.members().forEach((memberId, member) -> clients.put(memberId, member.client()));
        return clients;
    }

    /** An assignment counts until the next, since members may go on reading while the group rebalances. */
    @Override
    public Map<PartitionId, Holder> holders() {
        var holders = new HashMap<PartitionId, Holder>();
        if (ConsumerBytes.PROTOCOL_TYPE.equals(roster.generation().protocolType())) {
            roster.members().forEach((memberId, member) -> {
                var holder = new Holder(memberId, member.client());
                ConsumerBytes.assignment(roster.assignment(memberId))
                        .map(assignment -> ConsumerBytes.partitionsOf(assignment, host.cluster()))
                        .ifPresent(partitions -> partitions.forEach(partition -> holders.put(partition, holder)));
            });
        }
        return holders;
    }

    @Override
    public DescribedGroup describe() {
        return Replies.described(roster);
    }

    @Override
    public ListedGroup listing() {
        return new ListedGroup()
                .setGroupId(roster.groupId())
                .setProtocolType(Objects.requireNonNullElse(roster.generation().protocolType(), ""))
                .setGroupState(roster.phase().kafkaName())
                .setGroupType(kind().label());
    }

    @Override
    public boolean isEmpty() {
        return roster.phase() == Phase.EMPTY;
    }

    @Override
    public boolean isAbandoned() {
        return isEmpty() && rebalance.invited().size() == 0;
    }

    @Override
    public void admitCommit(Committer committer, List<PartitionId> partitions) {
        String memberId = committer.memberId();
        int generationId = committer.generationOrEpoch();
        // After a seek of a mixed group, a classic member's invitation makes the group classic again, while a Java
        // consumer of the other protocol may still commit its old position under its id, with no epoch.
        if (generationId < 0 && (memberId.isEmpty() ? isEmpty() : isAbandoned())) {
            // A consumer that chose its own partitions, or an administrator.
            return;
        }
        if (committer.isUnattachedProducer()) {
            return;
        }
        Errors error = roster.identify(memberId, committer.instanceId(), generationId);
        if (error != Errors.NONE) {
            throw new Refusal(error, "Only a member of the current generation may commit. Join the group again.");
        }
        if (committer.via() == Committer.Via.TRANSACTION) {
            // A producer cannot finish a rebalance, and its request is no sign that the consumer is alive.
            return;
        }
        // Members commit while the group is joining, before they give up partitions. Now they own none yet.
        if (roster.phase() == Phase.ASSIGNING) {
            throw new Refusal(Errors.REBALANCE_IN_PROGRESS, "Partitions are being assigned. Finish joining first.");
        }
        rebalance.renewSession(memberId);
    }

    @Override
    public Optional<Predicate<String>> subscription() {
        return Subscriptions.of(roster);
    }

    @Override
    public long retentionStartMs() {
        return switch (roster.phase()) {
            case EMPTY -> roster.generation().phaseSinceMs();
            case STABLE -> 0;
            case JOINING, ASSIGNING -> Long.MAX_VALUE;
        };
    }
}
