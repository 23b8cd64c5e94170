package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.classic.ConsumerBytes;
import dev.headrace.coordinator.classic.Join;
import dev.headrace.coordinator.classic.MemberProfile.Protocol;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.Sessions;
import dev.headrace.coordinator.runtime.Reply;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The members that still speak the classic protocol, during a rolling change. There is no barrier and no leader: each
 * is told alone to rejoin when it has a step to take, and its generation is its member epoch. What it owns is in its
 * JoinGroup, which for an eager member is nothing.
 */
final class ClassicMembers {
    private final Roster roster;
    private final Membership membership;
    private final GroupHost host;

    /** Ids that were handed out with MEMBER_ID_REQUIRED. Any other stranger may be a removed member that still reads. */
    private final Sessions invited;

    ClassicMembers(Roster roster, Membership membership, GroupHost host) {
        this.roster = roster;
        this.membership = membership;
        this.host = host;
        this.invited = new Sessions(host.effects(), id -> {});
    }

    void forgetInvitations() {
        invited.clear();
    }

    void join(Join join, Reply<JoinGroupResponseData> reply) {
        Consumer<Refusal> refuse = refusal -> reply.send(joinRefused(join.memberId(), refusal.error()));
        try {
            ConsumerProtocolSubscription subscription = subscriptionOf(join);
            String memberId = join.memberId().isEmpty() ? join.newMemberId(host.newId()) : join.memberId();
            if (join.memberId().isEmpty() && join.needsInvitation()) {
                reply.send(invite(memberId, join));
                return;
            }
            if (!join.memberId().isEmpty() && !invited.remove(memberId)) {
                identify(memberId, join.profile().instanceId());
            }
            Set<PartitionId> owned =
                    join.memberId().isEmpty() ? Set.of() : ConsumerBytes.ownedIn(subscription, host.cluster());
            membership.admit(
                    memberId,
                    Member.ofClassic(join.profile(), subscription),
                    new Waiters.Rest(() -> reply.send(advance(memberId, owned)), refuse));
        } catch (Refusal refusal) {
            refuse.accept(refusal);
        }
    }

    /** The classic members must share a protocol, since the group may become theirs again. */
    private ConsumerProtocolSubscription subscriptionOf(Join join) {
        List<Protocol> protocols = join.profile().protocols();
        if (protocols.stream()
                        .mapToLong(protocol -> protocol.metadata().get().length)
                        .sum()
                > Limits.MAX_MEMBER_BYTES) {
            throw new Refusal(Errors.GROUP_MAX_SIZE_REACHED, "The member's metadata is too large.");
        }
        boolean fitsIn = join.protocolType().equals(ConsumerBytes.PROTOCOL_TYPE)
                && commonProtocol(roster, protocols).isPresent();
        Optional<ConsumerProtocolSubscription> subscription =
                fitsIn ? ConsumerBytes.subscription(protocols.get(0).metadata()) : Optional.empty();
        return subscription.orElseThrow(() ->
                new Refusal(Errors.INCONSISTENT_GROUP_PROTOCOL, "The member's protocols do not fit the group's."));
    }

    /** The first of these that every classic member supports. */
    static Optional<String> commonProtocol(Roster roster, List<Protocol> protocols) {
        Set<String> names = protocols.stream().map(Protocol::name).collect(Collectors.toCollection(LinkedHashSet::new));
        for (Member member : roster.members().values()) {
            if (member.isClassic()) {
                names.retainAll(member.asClassic().protocols().stream()
                        .map(Protocol::name)
                        .collect(Collectors.toSet()));
            }
        }
        return names.stream().findFirst();
    }

    private JoinGroupResponseData invite(String memberId, Join join) {
        if (invited.size() >= Join.MAX_INVITED) {
            return joinRefused("", Errors.COORDINATOR_LOAD_IN_PROGRESS);
        }
        host.effects().footprint().checkRoom();
        invited.renew(memberId, join.profile().sessionTimeoutMs());
        return joinRefused(memberId, Errors.MEMBER_ID_REQUIRED);
    }

    private static JoinGroupResponseData joinRefused(String memberId, Errors error) {
        return new JoinGroupResponseData().setMemberId(memberId).setErrorCode(error.code());
    }

    private JoinGroupResponseData advance(String memberId, Set<PartitionId> owned) {
        Holding holding =
                membership.reconcile(memberId, roster.holding(memberId).epoch(), owned);
        Member member = roster.member(memberId);
        membership.duties().renew(memberId, member.rebalanceTimeoutMs());
        return new JoinGroupResponseData()
                .setMemberId(memberId)
                .setGenerationId(holding.epoch())
                .setProtocolType(ConsumerBytes.PROTOCOL_TYPE)
                .setProtocolName(member.asClassic().protocols().get(0).name());
    }

    SyncGroupResponseData sync(SyncGroupRequestData request) {
        String memberId = request.memberId();
        Member member = identify(memberId, request.groupInstanceId(), request.generationId());
        // Any of its protocols will do, as it may have joined while the group was still classic.
        if ((request.protocolType() != null && !request.protocolType().equals(ConsumerBytes.PROTOCOL_TYPE))
                || (request.protocolName() != null && !member.asClassic().supports(request.protocolName()))) {
            throw new Refusal(Errors.INCONSISTENT_GROUP_PROTOCOL, "The member did not join with this protocol.");
        }
        membership.renewSession(memberId);
        Holding holding = roster.holding(memberId);
        if (holding.epoch() < roster.epochs().assignment() && !holding.isRevoking()) {
            return new SyncGroupResponseData()
                    .setErrorCode(demandRejoin(memberId).code());
        }
        membership.duties().remove(memberId);
        return new SyncGroupResponseData()
                .setProtocolType(request.protocolType())
                .setProtocolName(request.protocolName())
                .setAssignment(Replies.classicAssignment(member, holding, host.cluster())
                        .get());
    }

    Errors heartbeat(HeartbeatRequestData request) {
        String memberId = request.memberId();
        identify(memberId, request.groupInstanceId(), request.generationId());
        membership.renewSession(memberId);
        return hasStepToTake(memberId) ? demandRejoin(memberId) : Errors.NONE;
    }

    /** Rejoining stops an eager member, so one that only waits for partitions does it once, when all are free. */
    private boolean hasStepToTake(String memberId) {
        Holding holding = roster.holding(memberId);
        if (holding.epoch() < roster.epochs().assignment() || holding.isRevoking()) {
            return true;
        }
        return !roster.hasReachedTarget(memberId)
                && !roster.epochs().needsAssignment()
                && roster.target(memberId).stream().allMatch(partition -> roster.isFreeFor(memberId, partition));
    }

    private Errors demandRejoin(String memberId) {
        if (!membership.duties().contains(memberId)) {
            membership.duties().renew(memberId, roster.member(memberId).rebalanceTimeoutMs());
        }
        return Errors.REBALANCE_IN_PROGRESS;
    }

    /** LeaveGroup, with which an administrator also removes members of either protocol. */
    Errors leave(MemberIdentity identity) {
        String memberId =
                identity.memberId().isEmpty() ? roster.memberIdOf(identity.groupInstanceId()) : identity.memberId();
        if (memberId == null) {
            return Errors.UNKNOWN_MEMBER_ID;
        }
        if (invited.remove(memberId)) {
            return Errors.NONE;
        }
        try {
            roster.identify(memberId, identity.groupInstanceId());
        } catch (Refusal refusal) {
            return refusal.error();
        }
        membership.remove(
                memberId, identity.reason() == null ? "it left" : "it left: " + Text.quote(identity.reason()));
        return Errors.NONE;
    }

    private Member identify(String memberId, @Nullable String instanceId) {
        Member member = roster.identify(memberId, instanceId);
        if (!member.isClassic()) {
            throw roster.unknown(memberId);
        }
        return member;
    }

    private Member identify(String memberId, @Nullable String instanceId, int generation) {
        Member member = identify(memberId, instanceId);
        if (generation <= 0 || generation != roster.holding(memberId).epoch()) {
            throw new Refusal(Errors.ILLEGAL_GENERATION, "The member's generation is out of date. Join again.");
        }
        return member;
    }
}
