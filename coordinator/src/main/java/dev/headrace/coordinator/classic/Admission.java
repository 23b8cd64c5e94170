package dev.headrace.coordinator.classic;

import dev.headrace.coordinator.group.GroupSettings.Membership;
import dev.headrace.coordinator.runtime.Reply;
import dev.headrace.protocol.Text;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** The decision on one JoinGroup request. The checks are in Kafka's order, so the same error wins. */
final class Admission {
    private final Roster roster;
    private final Rebalance rebalance;
    private final Membership settings;
    private final Join join;
    private final MemberProfile profile;
    private final Reply<JoinGroupResponseData> reply;

    Admission(Roster roster, Rebalance rebalance, Membership settings, Join join, Reply<JoinGroupResponseData> reply) {
        this.roster = roster;
        this.rebalance = rebalance;
        this.settings = settings;
        this.join = join;
        this.profile = join.profile();
        this.reply = reply;
    }

    void decide(Supplier<UUID> ids) {
        String memberId = join.memberId();
        if (isFull()) {
            turnAway();
        } else if (!roster.isCompatible(join.protocolType(), profile)) {
            refuse(memberId, Errors.INCONSISTENT_GROUP_PROTOCOL);
        } else if (memberId.isEmpty()) {
            admitStranger(join.newMemberId(ids.get()));
        } else if (!rebalance.invited().contains(memberId)) {
            readmit(memberId);
        } else if (!join.fitsInvitation()) {
            // It has turned static since it was invited. The protocol has no code for this, and Kafka answers the same.
            refuse("", Errors.UNKNOWN_SERVER_ERROR);
        } else if (roster.memberIdOf(profile.instanceId()) != null) {
            // Another process has taken the instance id meanwhile, and is the later one.
            refuse(memberId, Errors.FENCED_INSTANCE_ID);
        } else {
            add(memberId);
        }
    }

    /** During a round only those at the barrier count, so that a group shrinks to a limit that was lowered. */
    private boolean isFull() {
        if (roster.phase() == Phase.JOINING) {
            return !rebalance.isJoining(join.memberId()) && rebalance.joiningCount() >= settings.maxMembers();
        }
        // Kafka turns away a static member that restarts in a full group, though it would take its own place.
        return !roster.members().containsKey(join.memberId())
                && roster.memberIdOf(profile.instanceId()) == null
                && roster.members().size() >= settings.maxMembers();
    }

    private void turnAway() {
        refuse("", Errors.GROUP_MAX_SIZE_REACHED);
        boolean known = rebalance.invited().remove(join.memberId());
        if (roster.members().containsKey(join.memberId())) {
            rebalance.remove(join.memberId(), Errors.UNKNOWN_MEMBER_ID);
            known = true;
        }
        if (known && roster.phase() == Phase.JOINING) {
            rebalance.membersChanged("the group is full");
        }
    }

    private void admitStranger(String memberId) {
        String predecessorId = roster.memberIdOf(profile.instanceId());
        if (predecessorId != null) {
            replace(predecessorId, memberId);
        } else if (!join.needsInvitation()) {
            add(memberId);
        } else if (rebalance.invited().size() >= Join.MAX_INVITED) {
            refuse("", Errors.COORDINATOR_LOAD_IN_PROGRESS);
        } else {
            rebalance.invited().renew(memberId, profile.sessionTimeoutMs());
            refuse(memberId, Errors.MEMBER_ID_REQUIRED);
        }
    }

    private void add(String memberId) {
        if (!roster.hasRoomFor(memberId, profile, null)) {
            turnAway();
            return;
        }
        rebalance.invited().remove(memberId);
        rebalance.store(memberId, profile);
        rebalance.holdJoin(memberId, reply);
        if (rebalance.isGatheringOrEmpty()) {
            rebalance.gather(join.protocolType(), settings.initialRebalanceDelayMs());
        } else {
            rebalance.membersChanged(because(memberId, "joined"));
        }
    }

    private void readmit(String memberId) {
        Errors error = roster.identify(memberId, profile.instanceId());
        if (error != Errors.NONE) {
            refuse(memberId, error);
            return;
        }
        MemberProfile before = roster.member(memberId);
        // A stable leader rejoins when it has seen a change that only it watches for, such as new partitions.
        boolean needsRound = roster.phase() == Phase.JOINING
                || !before.protocols().equals(profile.protocols())
                || (roster.phase() == Phase.STABLE && roster.isLeader(memberId));
        if (!needsRound) {
            rebalance.renewSession(memberId);
            reply.send(Replies.joined(roster, memberId));
            return;
        }
        var updated = new MemberProfile(
                before.instanceId(),
                before.client(),
                profile.sessionTimeoutMs(),
                profile.rebalanceTimeoutMs(),
                profile.protocols());
        if (hasRoomFor(memberId, updated, memberId)) {
            rebalance.store(memberId, updated);
            rebalance.holdJoin(memberId, reply);
            rebalance.membersChanged(because(memberId, "rejoined"));
        }
    }

    /** A static member has restarted. It takes over its predecessor's place, and fences it (KIP-345). */
    private void replace(String predecessorId, String memberId) {
        if (!hasRoomFor(memberId, profile, predecessorId)) {
            return;
        }
        Bytes assignment = roster.assignment(predecessorId);
        rebalance.remove(predecessorId, Errors.FENCED_INSTANCE_ID);
        rebalance.store(memberId, profile);
        rebalance.store(memberId, assignment);
        if (roster.isLeader(predecessorId)) {
            rebalance.store(roster.generation().withLeader(memberId));
        }
        // While the leader is assigning it knows only the old id, so then the newcomer would get nothing.
        if (roster.phase() != Phase.STABLE
                || !roster.electProtocol().equals(roster.generation().protocolName())) {
            rebalance.holdJoin(memberId, reply);
            rebalance.membersChanged(because(memberId, "restarted"));
            return;
        }
        rebalance.renewSession(memberId);
        JoinGroupResponseData joined = Replies.joined(roster, memberId);
        if (roster.isLeader(memberId) && join.canSkipAssignment()) {
            joined.setSkipAssignment(true);
        } else if (roster.isLeader(memberId)) {
            // An older client assigns whenever it leads, and a stable group would ignore the result.
            joined.setLeader(predecessorId).setMembers(List.of());
        }
        reply.send(joined);
    }

    private boolean hasRoomFor(String memberId, MemberProfile wanted, @Nullable String replacedId) {
        boolean hasRoom = roster.hasRoomFor(memberId, wanted, replacedId);
        if (!hasRoom) {
            refuse("", Errors.GROUP_MAX_SIZE_REACHED);
        }
        return hasRoom;
    }

    private String because(String memberId, String verb) {
        String reason = join.reason();
        return Text.quote(memberId) + " " + verb
                + (reason == null || reason.isEmpty() ? "" : ": " + Text.quote(reason));
    }

    private void refuse(String memberId, Errors error) {
        reply.send(Replies.joinRefused(memberId, error));
    }
}
