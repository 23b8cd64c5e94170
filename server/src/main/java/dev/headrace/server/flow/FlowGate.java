package dev.headrace.server.flow;

import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.cluster.flow.FlowRules;
import dev.headrace.cluster.flow.ReadTopic;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Scheduler;
import dev.headrace.server.api.groups.GroupHandlers;
import dev.headrace.server.api.records.Allowance;
import dev.headrace.server.api.records.ReadGate;
import dev.headrace.server.api.records.Reading;
import dev.headrace.server.metrics.MetricSource;
import dev.headrace.server.metrics.Samples;
import dev.headrace.storage.Backlog;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Applies the flow rules to the readers that the pauses let through. A follower judges its readers too, and so
 * sends those under a rule back to the leader. Any thread may call it.
 */
public final class FlowGate implements ReadGate, MetricSource {
    /** Says whose Fetch this is. */
    public interface Holders {
        /** The groups that hold the partition under this identity. Known only on topics that a group's rule covers. */
        List<String> groupsOf(PartitionId partition, ClientIdentity reader);
    }

    private final ReadGate pauses;
    private final Supplier<FlowRules> rules;
    private final Holders holders;
    private final Scheduler clock;
    private final Paces paces;
    private volatile RuleBook book = new RuleBook(FlowRules.NONE);
    private volatile long othersServedMs;

    /** The version of the pauses must also change with the rules and the holders. */
    public FlowGate(ReadGate pauses, Supplier<FlowRules> rules, Holders holders, Scheduler clock) {
        this.pauses = pauses;
        this.rules = rules;
        this.holders = holders;
        this.clock = clock;
        this.paces = new Paces(clock.monotonicMs());
        this.othersServedMs = clock.monotonicMs() - Pace.QUIET_MS;
    }

    @Override
    public @Nullable Allowance allowance(Reading reading, boolean mayBlock) throws IOException {
        Allowance unruled = pauses.allowance(reading, mayBlock);
        RuleBook current = book();
        return current.restrains() && unruled != null && unruled.isFree() ? judge(current, reading, mayBlock) : unruled;
    }

    private @Nullable Allowance judge(RuleBook current, Reading reading, boolean mayBlock) throws IOException {
        ClientIdentity reader = GroupHandlers.clientOf(reading.reader());
        long wallClockMs = clock.wallClockMs();
        var topic = new ReadTopic(reading.topic(), reading.replica().policy().topicName());
        RuleBook.Candidates candidates =
                current.candidates(reader, holders.groupsOf(reading.partition(), reader), topic, wallClockMs);
        Backlog backlog = candidates.dependOnLag() ? backlog(reading, mayBlock) : Backlog.NONE;
        if (backlog == null) {
            return null;
        }
        FlowRule rule = candidates.inForce(backlog, wallClockMs);
        if (rule != null && !reading.replica().leads()) {
            return Allowance.COUNTED;
        }
        boolean lowPriority = rule != null && rule.effects().lowPriority();
        if (lowPriority && !candidates.dependOnLag()) {
            backlog = backlog(reading, mayBlock);
            if (backlog == null) {
                return null;
            }
        }
        long nowMs = clock.monotonicMs();
        long waitingRecords = Math.max(0, reading.limitOffset() - reading.offset());
        Allowance allowance = rule == null
                ? Allowance.FREE
                : paces.of(rule, reading.partition(), reader, nowMs)
                        .allowance(
                                rule.effects(),
                                new Pace.Look(nowMs, waitingRecords, backlog.sizeBytes(), othersServedMs));
        if (current.hasLowPriority() && !lowPriority && waitingRecords > 0 && !allowance.isNothing()) {
            othersServedMs = nowMs;
        }
        return allowance;
    }

    private static @Nullable Backlog backlog(Reading reading, boolean mayBlock) throws IOException {
        if (reading.offset() >= reading.limitOffset()) {
            return Backlog.NONE;
        }
        Backlog recent = reading.replica().recentBacklog(reading.offset(), reading.limitOffset());
        return recent != null || !mayBlock
                ? recent
                : reading.replica().backlog(reading.offset(), reading.limitOffset());
    }

    /** A quiet partition beside a busy one is not idle: its reader did not fetch in vain. */
    @Override
    public void sent(List<Sent> partitions) {
        long nowMs = clock.monotonicMs();
        boolean inVain = partitions.stream().allMatch(each -> each.sizeBytes() == 0);
        for (Sent each : partitions) {
            if (each.allowance().account() instanceof Pace pace) {
                Reading reading = each.reading();
                if (each.sizeBytes() > 0) {
                    pace.served(each.sizeBytes(), nowMs);
                } else if (inVain && !each.allowance().isNothing() && reading.offset() >= reading.limitOffset()) {
                    pace.foundNothing(nowMs);
                }
            }
        }
    }

    @Override
    public long version() {
        return pauses.version();
    }

    @Override
    public boolean watch(long seenVersion, Runnable watcher) {
        return pauses.watch(seenVersion, watcher);
    }

    @Override
    public void unwatch(Runnable watcher) {
        pauses.unwatch(watcher);
    }

    @Override
    public void report(Samples samples) {
        long enabled = book().source().all().stream().filter(FlowRule::enabled).count();
        samples.gauge("headrace_flow_rules", "Flow rules that are enabled", enabled);
        paces.report(samples, clock.monotonicMs());
    }

    Map<Paces.Key, FlowReplies.HeldBack> inForce() {
        paces.keepOnlyFor(rules.get());
        return paces.inForce(clock.monotonicMs());
    }

    @SuppressWarnings("ReferenceEquality") // The rules are the same object until one changes.
    private RuleBook book() {
        RuleBook current = book;
        return current.source() == rules.get() ? current : reread();
    }

    @SuppressWarnings("ReferenceEquality")
    private synchronized RuleBook reread() {
        FlowRules latest = rules.get();
        if (book.source() != latest) {
            book = new RuleBook(latest);
            paces.keepOnlyFor(latest);
        }
        return book;
    }
}
