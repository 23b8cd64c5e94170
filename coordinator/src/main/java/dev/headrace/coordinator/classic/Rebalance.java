package dev.headrace.coordinator.classic;

import dev.headrace.coordinator.group.Sessions;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.coordinator.runtime.Alarm;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.coordinator.runtime.Reply;
import dev.headrace.protocol.Text;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Bytes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves a classic group through its phases. It keeps what dies with the coordinator: the requests that wait at the two
 * barriers, and the deadlines. A member that waits at a barrier cannot heartbeat, so its session does not run.
 */
final class Rebalance {
    private static final Logger LOG = LoggerFactory.getLogger(Rebalance.class);
    private static final int SHORTEST_EXTENSION_MS = 1_000;

    private final Roster roster;
    private final Effects<GroupRecord> effects;
    private final Sessions sessions;

    /** Ids that were handed out with MEMBER_ID_REQUIRED and have not come back yet (KIP-394). */
    private final Sessions invited;

    private final Map<String, Reply<JoinGroupResponseData>> joining = new LinkedHashMap<>();
    private final Map<String, Reply<SyncGroupResponseData>> syncing = new LinkedHashMap<>();
    private final Set<String> owingSync = new LinkedHashSet<>();
    private final Alarm joinDeadline;
    private final Alarm syncDeadline;

    /** Whether this round began in an empty group, where there is nobody to wait for but more may be coming. */
    private boolean gathering;

    private long gatheringSinceMs;

    Rebalance(Roster roster, Effects<GroupRecord> effects) {
        this.roster = roster;
        this.effects = effects;
        this.sessions = new Sessions(effects, this::expireSession);
        this.invited = new Sessions(effects, id -> closeBarrierIfComplete());
        this.joinDeadline = effects.alarm(this::closeBarrier);
        this.syncDeadline = effects.alarm(this::expireSync);
    }

    /** Takes up the loaded phase. The old coordinator's clocks are gone, so every deadline starts in full. */
    void resume() {
        roster.members().keySet().forEach(this::renewSession);
        if (roster.phase() == Phase.JOINING) {
            joinDeadline.ringIn(roster.rebalanceTimeoutMs());
        } else if (roster.phase() == Phase.ASSIGNING) {
            expectSyncFromAll();
        }
    }

    /** The group is gone. Members that still wait are in the group that took its place, and must ask that. */
    void stop() {
        drain(joining)
                .forEach((memberId, reply) -> reply.send(Replies.joinRefused(memberId, Errors.REBALANCE_IN_PROGRESS)));
        drain(syncing).values().forEach(reply -> reply.send(Replies.syncRefused(Errors.REBALANCE_IN_PROGRESS)));
        sessions.clear();
        invited.clear();
        joinDeadline.cancel();
        syncDeadline.cancel();
    }

    Sessions invited() {
        return invited;
    }

    void renewSession(String memberId) {
        if (!joining.containsKey(memberId) && !syncing.containsKey(memberId)) {
            sessions.renew(memberId, roster.member(memberId).sessionTimeoutMs());
        }
    }

    boolean isJoining(String memberId) {
        return joining.containsKey(memberId);
    }

    int joiningCount() {
        return joining.size();
    }

    void store(String memberId, MemberProfile profile) {
        if (!profile.equals(roster.members().get(memberId))) {
            effects.write(new ClassicRecord.Member(roster.groupId(), memberId, profile));
        }
    }

    void store(String memberId, Bytes assignment) {
        if (!assignment.equals(roster.assignment(memberId))) {
            effects.write(new ClassicRecord.Assignment(roster.groupId(), memberId, assignment));
        }
    }

    void store(Generation generation) {
        effects.write(new ClassicRecord.State(roster.groupId(), generation));
    }

    /** Removes a member and answers what it had waiting. The caller then calls {@link #membersChanged}. */
    void remove(String memberId, Errors answer) {
        Reply<JoinGroupResponseData> join = joining.remove(memberId);
        if (join != null) {
            join.send(Replies.joinRefused(answer == Errors.FENCED_INSTANCE_ID ? memberId : "", answer));
        }
        Reply<SyncGroupResponseData> sync = syncing.remove(memberId);
        if (sync != null) {
            sync.send(Replies.syncRefused(answer));
        }
        sessions.remove(memberId);
        settleSyncDebt(memberId);
        if (roster.hasAssignment(memberId)) {
            effects.write(new ClassicRecord.Assignment(roster.groupId(), memberId, null));
        }
        effects.write(new ClassicRecord.Member(roster.groupId(), memberId, null));
    }

    /** Holds a member's JoinGroup at the barrier. The caller then calls {@link #membersChanged} or {@link #gather}. */
    void holdJoin(String memberId, Reply<JoinGroupResponseData> reply) {
        sessions.remove(memberId);
        Reply<JoinGroupResponseData> superseded = joining.put(memberId, reply);
        if (superseded != null) {
            superseded.send(Replies.joinRefused(memberId, Errors.REBALANCE_IN_PROGRESS));
        }
    }

    /** Whether a new member should {@link #gather}. */
    boolean isGatheringOrEmpty() {
        return gathering || roster.phase() == Phase.EMPTY;
    }

    /** Starts or prolongs the first round, which ends when nobody has arrived for the delay (KIP-134). */
    void gather(String protocolType, int delayMs) {
        long nowMs = effects.monotonicMs();
        if (!gathering) {
            gathering = true;
            gatheringSinceMs = nowMs;
            store(roster.generation().withProtocolType(protocolType).entering(Phase.JOINING, effects.wallClockMs()));
        }
        long latestMs = gatheringSinceMs + Math.max(delayMs, roster.rebalanceTimeoutMs());
        joinDeadline.ringIn(Math.min(delayMs, latestMs - nowMs));
    }

    /** Starts a round unless one is under way, and ends it if nobody is missing. */
    void membersChanged(String reason) {
        if (roster.phase() == Phase.STABLE || roster.phase() == Phase.ASSIGNING) {
            LOG.info("Group {} rebalances, because {}", Text.quote(roster.groupId()), reason);
            refuseSyncs(Errors.REBALANCE_IN_PROGRESS);
            owingSync.clear();
            syncDeadline.cancel();
            store(roster.generation().entering(Phase.JOINING, effects.wallClockMs()));
            joinDeadline.ringIn(roster.rebalanceTimeoutMs());
        }
        closeBarrierIfComplete();
    }

    /** Removes every member, and every id that was handed out. */
    void removeAll() {
        invited.clear();
        List.copyOf(roster.members().keySet()).forEach(memberId -> remove(memberId, Errors.UNKNOWN_MEMBER_ID));
        gathering = false;
        membersChanged("its memberships were ended");
    }

    void holdSync(String memberId, Reply<SyncGroupResponseData> reply) {
        sessions.remove(memberId);
        settleSyncDebt(memberId);
        Reply<SyncGroupResponseData> superseded = syncing.put(memberId, reply);
        if (superseded != null) {
            superseded.send(Replies.syncRefused(Errors.REBALANCE_IN_PROGRESS));
        }
    }

    /** Answers every SyncGroup that waits. The assignments must have been stored. */
    void releaseSyncs() {
        for (var waiting : drain(syncing).entrySet()) {
            waiting.getValue().send(Replies.synced(roster, waiting.getKey()));
            renewSession(waiting.getKey());
        }
    }

    void refuseSyncs(Errors error) {
        for (var waiting : drain(syncing).entrySet()) {
            waiting.getValue().send(Replies.syncRefused(error));
            renewSession(waiting.getKey());
        }
    }

    private void closeBarrierIfComplete() {
        if (roster.phase() == Phase.JOINING
                && !gathering
                && joining.size() == roster.members().size()
                && invited.size() == 0) {
            closeBarrier();
        }
    }

    private void closeBarrier() {
        joinDeadline.cancel();
        gathering = false;
        // A static member keeps its place until its session ends.
        for (String memberId : List.copyOf(roster.members().keySet())) {
            if (!joining.containsKey(memberId) && roster.member(memberId).instanceId() == null) {
                logRemoval(memberId, "it did not rejoin within the rebalance timeout");
                remove(memberId, Errors.UNKNOWN_MEMBER_ID);
            }
        }
        if (roster.members().isEmpty()) {
            store(roster.generation().nextWithoutMembers(effects.wallClockMs()));
        } else if (joining.isEmpty()) {
            // Only absent static members are left, so nobody could lead.
            joinDeadline.ringIn(Math.max(SHORTEST_EXTENSION_MS, roster.rebalanceTimeoutMs()));
        } else {
            startGeneration();
        }
    }

    private void startGeneration() {
        String leaderId = joining.keySet().stream()
                .filter(roster::isLeader)
                .findAny()
                .orElseGet(() -> joining.keySet().iterator().next());
        store(roster.generation().next(roster.electProtocol(), leaderId, effects.wallClockMs()));
        LOG.info(
                "Group {} starts generation {} with {} members",
                Text.quote(roster.groupId()),
                roster.generation().id(),
                roster.members().size());
        for (var waiting : drain(joining).entrySet()) {
            waiting.getValue().send(Replies.joined(roster, waiting.getKey()));
        }
        roster.members().keySet().forEach(this::renewSession);
        expectSyncFromAll();
    }

    private void expectSyncFromAll() {
        owingSync.addAll(roster.members().keySet());
        syncDeadline.ringIn(roster.rebalanceTimeoutMs());
    }

    private void settleSyncDebt(String memberId) {
        if (owingSync.remove(memberId) && owingSync.isEmpty()) {
            syncDeadline.cancel();
        }
    }

    /** Without this, a leader that heartbeats but never assigns would hold its group for ever. */
    private void expireSync() {
        for (String memberId : List.copyOf(owingSync)) {
            logRemoval(memberId, "it sent no SyncGroup within the rebalance timeout");
            remove(memberId, Errors.UNKNOWN_MEMBER_ID);
        }
        membersChanged("members did not ask for their assignment");
    }

    private void expireSession(String memberId) {
        logRemoval(memberId, "it sent no heartbeat within its session timeout");
        remove(memberId, Errors.UNKNOWN_MEMBER_ID);
        membersChanged("a member timed out");
    }

    private void logRemoval(String memberId, String reason) {
        LOG.info("Group {} removes {}, because {}", Text.quote(roster.groupId()), Text.quote(memberId), reason);
    }

    private static <T> Map<String, T> drain(Map<String, T> waiting) {
        var drained = new LinkedHashMap<>(waiting);
        waiting.clear();
        return drained;
    }
}
