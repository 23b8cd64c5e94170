package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.runtime.Reply;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.protocol.Errors;

/** The members that speak ConsumerGroupHeartbeat, with which they join, hear their assignment, confirm it and leave. */
final class Heartbeats {
    /** The interval while partitions change hands. */
    static final int QUICK_INTERVAL_MS = 100;

    /** A large group is hurried less, as one slow member can keep a hand-over going for minutes. */
    private static final int MAX_QUICK_BEATS_PER_SECOND = 2_000;

    private final Roster roster;
    private final Membership membership;
    private final GroupHost host;

    Heartbeats(Roster roster, Membership membership, GroupHost host) {
        this.roster = roster;
        this.membership = membership;
        this.host = host;
    }

    void handle(Beat beat, Reply<ConsumerGroupHeartbeatResponseData> reply) {
        String memberId = beat.request().memberId();
        if (beat.joins()) {
            join(beat, memberId.isBlank() ? newMemberId() : memberId, reply);
            return;
        }
        Member member = roster.identify(memberId, beat.request().instanceId());
        if (member.isClassic()) {
            throw roster.unknown(memberId);
        }
        if (beat.leaves()) {
            leave(beat, memberId);
            reply.send(new ConsumerGroupHeartbeatResponseData()
                    .setMemberId(memberId)
                    .setMemberEpoch(beat.epoch()));
        } else {
            checkEpoch(beat, roster.holding(memberId));
            admit(beat, memberId, beat.update(member), reply);
        }
    }

    private void join(Beat beat, String memberId, Reply<ConsumerGroupHeartbeatResponseData> reply) {
        String holderId = roster.memberIdOf(beat.request().instanceId());
        // A classic member never says that it has stopped, so its successor is taken at its word.
        if (holderId != null
                && !holderId.equals(memberId)
                && !roster.holding(holderId).isAway()
                && !roster.member(holderId).isClassic()) {
            throw new Refusal(
                    Errors.UNRELEASED_INSTANCE_ID,
                    "Member " + Text.quote(holderId)
                            + " still has this instance id. Close it, or wait until its session ends.");
        }
        admit(beat, memberId, beat.joiner(), reply);
    }

    private void leave(Beat beat, String memberId) {
        if (beat.epoch() == Holding.AWAY) {
            membership.stepAway(memberId);
        } else {
            membership.remove(memberId, "it left");
        }
    }

    /** A member that missed a reply is behind. That is harmless as long as it reads only what is still its own. */
    private static void checkEpoch(Beat beat, Holding holding) {
        Set<PartitionId> owned = beat.owned();
        boolean missedReply = beat.epoch() == holding.previousEpoch()
                && owned != null
                && owned.stream().allMatch(holding::has);
        if (beat.epoch() != holding.epoch() && !missedReply) {
            throw new Refusal(
                    Errors.FENCED_MEMBER_EPOCH,
                    "The member's epoch is " + holding.epoch() + ", not " + beat.epoch()
                            + ". Give up all partitions and join again.");
        }
    }

    private void admit(Beat beat, String memberId, Member member, Reply<ConsumerGroupHeartbeatResponseData> reply) {
        membership.admit(
                memberId,
                member,
                new Waiters.Rest(
                        () -> reply.send(advance(beat, memberId)), refusal -> reply.send(Replies.refused(refusal))));
    }

    private ConsumerGroupHeartbeatResponseData advance(Beat beat, String memberId) {
        if (beat.owned() == null && membership.mustAskWhatItOwns(memberId)) {
            return Replies.refused(new Refusal(
                    Errors.COORDINATOR_LOAD_IN_PROGRESS, "The coordinator is new. Send a heartbeat with every field."));
        }
        Holding before = roster.holding(memberId);
        Holding after = membership.reconcileOnceAcknowledged(memberId, beat.epoch(), beat.owned());
        var reply = new ConsumerGroupHeartbeatResponseData()
                .setMemberId(memberId)
                .setMemberEpoch(after.epoch())
                .setHeartbeatIntervalMs(intervalMs());
        if (beat.isFull() || beat.epoch() != before.epoch() || !after.assigned().equals(before.assigned())) {
            reply.setAssignment(Replies.assignment(after.assigned().keySet()));
        }
        return reply;
    }

    private int intervalMs() {
        int usualMs = host.cluster().rulesOf(roster.groupId()).timing().heartbeatIntervalMs();
        if (!roster.isHandingOver()) {
            return usualMs;
        }
        return Math.min(
                usualMs, Math.max(QUICK_INTERVAL_MS, roster.members().size() * 1000 / MAX_QUICK_BEATS_PER_SECOND));
    }

    private String newMemberId() {
        UUID id = host.newId();
        return new Uuid(id.getMostSignificantBits(), id.getLeastSignificantBits()).toString();
    }
}
