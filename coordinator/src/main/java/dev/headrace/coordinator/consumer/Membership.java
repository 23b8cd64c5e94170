package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.assign.PartitionSet;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.Held;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.Profile;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.State;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.Target;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.group.Sessions;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Members coming, moving towards their targets and going, whichever protocol they speak. It keeps what dies with the
 * coordinator: the deadlines, and the requests that wait.
 */
final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

    private final Roster roster;
    private final GroupHost host;
    private final Effects<GroupRecord> effects;
    private final Runnable onRemoval;
    private final Planner planner;
    private final Waiters waiters;
    private final Sessions sessions;
    private final Sessions revocations;
    private final Acknowledgements acknowledgements;

    /** Classic members that owe a JoinGroup or a SyncGroup. */
    private final Sessions duties;

    Membership(Roster roster, GroupHost host, Runnable onRemoval) {
        this.roster = roster;
        this.host = host;
        this.effects = host.effects();
        this.onRemoval = onRemoval;
        this.planner = new Planner(roster, host, this::assigned);
        this.waiters = new Waiters(effects);
        this.sessions = new Sessions(effects, id -> remove(id, "it sent no heartbeat within its session timeout"));
        this.revocations =
                new Sessions(effects, id -> remove(id, "it did not give up partitions within its rebalance timeout"));
        this.acknowledgements = new Acknowledgements(
                roster, host, id -> remove(id, "it did not take up its partitions within its rebalance timeout"));
        this.duties = new Sessions(effects, id -> remove(id, "it did not rejoin within its rebalance timeout"));
    }

    /** The old coordinator's clocks are gone, so every deadline starts in full. */
    void resume() {
        roster.members().forEach((memberId, member) -> {
            renewSession(memberId);
            if (roster.holding(memberId).isRevoking()) {
                revocations.renew(memberId, member.rebalanceTimeoutMs());
            }
        });
    }

    void stop() {
        planner.stop();
        sessions.clear();
        revocations.clear();
        acknowledgements.stop();
        duties.clear();
    }

    Planner planner() {
        return planner;
    }

    Sessions duties() {
        return duties;
    }

    /** Whether no member is known to be in the middle of joining. */
    boolean isQuiet() {
        return waiters.isEmpty() && duties.size() == 0;
    }

    void renewSession(String memberId) {
        Member.Classic classic = roster.member(memberId).classic();
        sessions.renew(
                memberId,
                classic != null ? classic.sessionTimeoutMs() : rules().timing().sessionTimeoutMs());
    }

    /**
     * Takes in a member as it now describes itself, and goes on with its request: at once, or when the assignment that
     * it made necessary is there. A static member under a new id takes its predecessor's place.
     */
    void admit(String memberId, Member member, Waiters.Rest rest) {
        String formerId = Objects.requireNonNullElse(roster.memberIdOf(member.instanceId()), memberId);
        Member before = roster.members().get(formerId);
        boolean isNews = !formerId.equals(memberId) || !member.equals(before);
        if (isNews) {
            check(memberId, member, formerId, before);
        }
        waiters.refuse(
                memberId,
                () -> new Refusal(
                        Errors.COORDINATOR_LOAD_IN_PROGRESS,
                        "A later request of this member took the place of this one."));
        if (!formerId.equals(memberId)) {
            succeed(formerId, memberId);
        }
        if (isNews) {
            effects.write(new Profile(roster.groupId(), memberId, member));
        }
        renewSession(memberId);
        if (before == null) {
            LOG.info("Group {} admits {}", Text.quote(roster.groupId()), Text.quote(memberId));
        }
        if (before == null || (isNews && !before.isAssignedLike(member))) {
            store(roster.epochs().next());
            waiters.add(memberId, roster.epochs().group(), rest);
        } else {
            rest.proceed().run();
        }
    }

    private void check(String memberId, Member member, String formerId, @Nullable Member before) {
        Member namesake = roster.members().get(memberId);
        if (namesake != null && !Objects.equals(namesake.instanceId(), member.instanceId())) {
            throw new Refusal(
                    Errors.INVALID_REQUEST, "A member's instance id cannot change. Join with a new member id.");
        }
        int maxMembers = host.cluster().settings().assigned().maxMembers();
        if (before == null && roster.members().size() >= maxMembers) {
            throw new Refusal(
                    Errors.GROUP_MAX_SIZE_REACHED,
                    "The group has " + maxMembers
                            + " members, the most allowed. Stop one, or raise group.consumer.max.size.");
        }
        Limits.checkAlone(member, before, rules());
        roster.limits().checkRoom(memberId, member, formerId, before);
        host.effects()
                .footprint()
                .checkRoomFor(List.of(new ConsumerGroupRecord.Profile(roster.groupId(), memberId, member)));
    }

    /** The successor has read nothing yet, so it starts as if it had been away. */
    private void succeed(String formerId, String memberId) {
        PartitionSet target = roster.target(formerId);
        Holding holding = roster.holding(formerId).away(target);
        LOG.info(
                "Group {} replaces {} with {}, which has the same instance id",
                Text.quote(roster.groupId()),
                Text.quote(formerId),
                Text.quote(memberId));
        waiters.refuse(
                formerId,
                () -> new Refusal(Errors.FENCED_INSTANCE_ID, "Another member has taken over this instance id."));
        forget(formerId);
        effects.write(new Target(roster.groupId(), memberId, target));
        effects.write(new Held(roster.groupId(), memberId, holding));
    }

    /** See {@link Acknowledgements#mustAsk}. */
    boolean mustAskWhatItOwns(String memberId) {
        return acknowledgements.mustAsk(memberId, wantedTarget(memberId));
    }

    /** Like {@link #reconcile}, for a client that heartbeats while it applies an assignment. */
    Holding reconcileOnceAcknowledged(String memberId, int believedEpoch, @Nullable Set<PartitionId> owned) {
        if (believedEpoch == 0) {
            // It has dropped all that it was told before.
            acknowledgements.forget(memberId);
            Holding holding = reconcile(memberId, believedEpoch, owned);
            acknowledgements.note(memberId, Set.of());
            return holding;
        }
        if (owned != null) {
            acknowledgements.note(memberId, owned);
        }
        return acknowledgements.await(memberId, wantedTarget(memberId))
                ? roster.holding(memberId)
                : reconcile(memberId, believedEpoch, owned);
    }

    /** Takes the member one step towards its target; see {@link Holding#towards}. */
    Holding reconcile(String memberId, int believedEpoch, @Nullable Set<PartitionId> owned) {
        Holding before = roster.holding(memberId);
        Holding after = before.towards(
                roster.epochs().assignment(),
                wantedTarget(memberId),
                believedEpoch,
                owned,
                partition -> roster.isFreeFor(memberId, partition));
        store(memberId, after);
        return after;
    }

    /** A target that is about to be replaced may have topics that the member no longer subscribes to. */
    private PartitionSet wantedTarget(String memberId) {
        PartitionSet target = roster.target(memberId);
        if (!roster.epochs().needsAssignment()) {
            return target;
        }
        Interest interest = roster.member(memberId).interest();
        return target.filter(partition -> {
            KnownTopic topic = host.cluster().topic(partition.topicId());
            return topic != null
                    && (interest.names(topic.name())
                            || (!interest.regex().isEmpty() && planner.mayMatch(interest.regex(), topic.name())));
        });
    }

    /** A static member has stopped. Its partitions wait for it until its session ends. */
    void stepAway(String memberId) {
        waiters.refuse(memberId, () -> roster.unknown(memberId));
        acknowledgements.forget(memberId);
        store(memberId, roster.holding(memberId).away(roster.target(memberId)));
    }

    void remove(String memberId, String reason) {
        LOG.info("Group {} removes {}, because {}", Text.quote(roster.groupId()), Text.quote(memberId), reason);
        forget(memberId);
        store(
                roster.members().isEmpty()
                        ? roster.epochs().emptied(effects.wallClockMs(), false)
                        : roster.epochs().next());
        onRemoval.run();
    }

    void removeAll() {
        if (!roster.members().isEmpty()) {
            LOG.info(
                    "Group {} ends the memberships of its {} members",
                    Text.quote(roster.groupId()),
                    roster.members().size());
            List.copyOf(roster.members().keySet()).forEach(this::forget);
            store(roster.epochs().emptied(effects.wallClockMs(), true));
        }
    }

    private void forget(String memberId) {
        waiters.refuse(memberId, () -> roster.unknown(memberId));
        sessions.remove(memberId);
        revocations.remove(memberId);
        duties.remove(memberId);
        acknowledgements.forget(memberId);
        roster.removalOf(memberId).forEach(effects::write);
    }

    private void assigned() {
        for (String memberId : roster.members().keySet()) {
            if (roster.holding(memberId).isAway()) {
                effects.post(() -> releaseSurplusIfAway(memberId));
            }
        }
        waiters.releaseUpTo(roster.epochs().assignment());
    }

    /** Nobody should wait for a member that is not there to give a partition up. */
    private void releaseSurplusIfAway(String memberId) {
        Holding holding = roster.holding(memberId);
        if (holding.isAway()) {
            store(memberId, holding.away(roster.target(memberId)));
        }
    }

    private void store(String memberId, Holding holding) {
        if (holding.equals(roster.holding(memberId))) {
            return;
        }
        effects.write(new Held(roster.groupId(), memberId, holding));
        if (holding.isRevoking()) {
            revocations.renew(memberId, roster.member(memberId).rebalanceTimeoutMs());
        } else {
            revocations.remove(memberId);
        }
    }

    private void store(Epochs epochs) {
        effects.write(new State(roster.groupId(), epochs));
        planner.check();
    }

    private GroupRules rules() {
        return host.cluster().rulesOf(roster.groupId());
    }
}
