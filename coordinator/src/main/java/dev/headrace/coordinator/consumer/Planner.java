package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.assign.PartitionSet;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.State;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.Target;
import dev.headrace.coordinator.consumer.Survey.Conditions;
import dev.headrace.coordinator.consumer.Survey.Outcome;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.coordinator.runtime.Alarm;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a group's targets up to date. It has at most one {@link Survey} under way, and changes share the next. */
final class Planner {
    static final long RETRY_MS = 5_000;

    private static final Logger LOG = LoggerFactory.getLogger(Planner.class);

    private final Roster roster;
    private final GroupHost host;
    private final Runnable onAssigned;
    private final Alarm nextSurvey;

    private boolean surveying;
    private boolean stopped;
    private long notBeforeMs = Long.MIN_VALUE;

    /** Those of the last survey; null until this coordinator has made one. */
    private @Nullable Conditions surveyed;

    private Map<String, Set<String>> matches = Map.of();

    Planner(Roster roster, GroupHost host, Runnable onAssigned) {
        this.roster = roster;
        this.host = host;
        this.onAssigned = onAssigned;
        this.nextSurvey = host.effects().alarm(this::survey);
    }

    /** Plans a survey if the members or the conditions have changed since the last. */
    void check() {
        if (!surveying && !nextSurvey.isSet() && isDue()) {
            long nowMs = host.effects().monotonicMs();
            nextSurvey.ringIn(Math.max(nowMs, notBeforeMs) - nowMs);
        }
    }

    void stop() {
        stopped = true;
        nextSurvey.cancel();
    }

    /** Until an expression has been tried on the present topics it might match any, which is the safe mistake. */
    boolean mayMatch(String regex, String topic) {
        Set<String> names = currentMatches().get(regex);
        return names == null || names.contains(topic);
    }

    private Map<String, Set<String>> currentMatches() {
        return surveyed != null && surveyed.layoutVersion() == host.cluster().layoutVersion() ? matches : Map.of();
    }

    private boolean isDue() {
        return !stopped
                && !roster.members().isEmpty()
                && (roster.epochs().needsAssignment() || !conditions().equals(surveyed));
    }

    private Conditions conditions() {
        return Conditions.of(roster.groupId(), host.cluster());
    }

    private void survey() {
        if (isDue()) {
            surveying = true;
            var survey = new Survey(roster, conditions(), host.cluster(), currentMatches());
            host.offload(survey::run, outcome -> finish(survey, outcome), this::fail);
        }
    }

    private void fail(Throwable cause) {
        LOG.error(
                "Group {} could not be assigned, and keeps its assignment for {} ms more",
                Text.quote(roster.groupId()),
                RETRY_MS,
                cause);
        surveying = false;
        notBeforeMs = host.effects().monotonicMs() + RETRY_MS;
        check();
    }

    private void finish(Survey survey, Outcome outcome) {
        surveying = false;
        if (stopped) {
            return;
        }
        surveyed = survey.conditions();
        matches = outcome.matches();
        if (outcome.targets() != null && isStillOfUse(survey.epochs())) {
            install(survey, outcome, outcome.targets());
        }
        check();
    }

    /**
     * A result for an outdated epoch is installed under that epoch, or a group whose members keep changing would never
     * get one. It is dropped only if the group has been empty since, or if the epoch that it needs has been taken.
     */
    private boolean isStillOfUse(Epochs then) {
        return then.needsAssignment()
                ? then.assignment() == roster.epochs().assignment()
                : then.equals(roster.epochs());
    }

    private void install(Survey survey, Outcome outcome, Map<String, PartitionSet> targets) {
        var changes = new ArrayList<GroupRecord>();
        for (Survey.Entry entry : survey.entries()) {
            String memberId = presentIdOf(entry);
            PartitionSet target = targets.getOrDefault(entry.memberId(), PartitionSet.EMPTY);
            if (memberId != null && !target.equals(roster.target(memberId))) {
                changes.add(new Target(roster.groupId(), memberId, target));
            }
        }
        Epochs then = survey.epochs();
        // A change outside the group takes an epoch only if it moves a partition.
        int epoch = then.needsAssignment() || changes.isEmpty() ? then.group() : then.group() + 1;
        changes.forEach(host.effects()::write);
        host.effects().write(new State(roster.groupId(), roster.epochs().assignedAt(epoch, outcome.fingerprint())));
        notBeforeMs = host.effects().monotonicMs()
                + survey.conditions().rules().timing().assignmentIntervalMs();
        if (epoch != then.assignment()) {
            LOG.info(
                    "Group {} is assigned at epoch {}: {} of {} members get other partitions",
                    Text.quote(roster.groupId()),
                    epoch,
                    changes.size(),
                    survey.entries().size());
        }
        if (outcome.topicsLeftOut() > 0) {
            LOG.warn(
                    "Group {} does not read its last {} topics, as a group may have {} partitions. Split it into smaller groups.",
                    Text.quote(roster.groupId()),
                    outcome.topicsLeftOut(),
                    Limits.MAX_PARTITIONS);
        }
        onAssigned.run();
    }

    /** The member may have left since, or restarted under another id. */
    private @Nullable String presentIdOf(Survey.Entry entry) {
        String instanceId = entry.member().instanceId();
        if (instanceId != null) {
            return roster.memberIdOf(instanceId);
        }
        Member present = roster.members().get(entry.memberId());
        return present != null && present.instanceId() == null ? entry.memberId() : null;
    }
}
