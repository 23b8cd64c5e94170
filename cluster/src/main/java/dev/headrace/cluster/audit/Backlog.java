package dev.headrace.cluster.audit;

import dev.headrace.cluster.Actor;
import dev.headrace.cluster.AuditEntry;
import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.command.RecordAudit;
import dev.headrace.protocol.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The entries that have no command to travel with. One command is under way at a time, and is sent until it commits.
 * Changes go at once; refusals go at most once a second, with those that are alike counted as one, so however fast they
 * come they cost the metadata log no more than that. Any thread may add, under the lock; the loop sends.
 */
final class Backlog {
    static final long PAUSE_MS = 1_000;

    /** How long a reply waits for its entries. */
    static final long MAX_WAIT_MS = 2_000;

    /** Beyond these, entries are only counted, in one entry that says so. */
    static final int MAX_REFUSALS = 100;

    static final int MAX_CHANGES = 5_000;

    /** So many of the largest entries, and the refusals, still fit in one Raft entry. */
    private static final int CHANGES_PER_COMMAND = 200;

    private static final String OVERFLOW = "audit.overflow";
    private static final Logger LOG = LoggerFactory.getLogger(Backlog.class);

    /** The last entry of a request has the future on which its reply waits. */
    private record Change(AuditEntry entry, @Nullable CompletableFuture<Void> committed) {}

    private record Batch(RecordAudit command, List<CompletableFuture<Void>> waiters) {}

    private final Cluster cluster;
    private final Scheduler loop;
    private final Supplier<Uuid> freshIds;
    private final Queue<Change> changes = new ArrayDeque<>();
    private final Map<AuditEntry.Likeness, AuditEntry> refusals = new LinkedHashMap<>();
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    private long changesLeftOut;
    private long refusalsLeftOut;
    private boolean sending;
    private boolean pausing;
    private boolean closed;

    Backlog(Cluster cluster, Scheduler loop, Supplier<Uuid> freshIds) {
        this.cluster = cluster;
        this.loop = loop;
        this.freshIds = freshIds;
    }

    synchronized void addRefusal(AuditEntry entry) {
        if (refusals.size() < MAX_REFUSALS || refusals.containsKey(entry.likeness())) {
            refusals.merge(entry.likeness(), entry, (earlier, later) -> later.counting(earlier));
        } else {
            refusalsLeftOut++;
        }
        wake();
    }

    synchronized CompletableFuture<Void> addChanges(List<AuditEntry> entries) {
        var committed = new CompletableFuture<Void>();
        int taken = Math.min(entries.size(), MAX_CHANGES - changes.size());
        for (int i = 0; i < taken; i++) {
            changes.add(new Change(entries.get(i), i == taken - 1 ? committed : null));
        }
        changesLeftOut += entries.size() - taken;
        if (taken == 0 || drained.isDone()) {
            return CompletableFuture.allOf();
        }
        loop.execute(() -> loop.schedule(MAX_WAIT_MS, () -> committed.complete(null)));
        wake();
        return committed;
    }

    synchronized CompletableFuture<Void> close() {
        closed = true;
        wake();
        return drained;
    }

    private void wake() {
        if (sending || drained.isDone()) {
            return;
        }
        if (!changes.isEmpty() || areRefusalsDue()) {
            sending = true;
            loop.execute(() -> send(takeBatch()));
        } else if (closed) {
            drained.complete(null);
        }
    }

    private boolean areRefusalsDue() {
        return !refusals.isEmpty() && (!pausing || closed);
    }

    private synchronized Batch takeBatch() {
        List<AuditEntry> entries = new ArrayList<>();
        List<CompletableFuture<Void>> waiters = new ArrayList<>();
        while (!changes.isEmpty() && entries.size() < CHANGES_PER_COMMAND) {
            Change change = changes.remove();
            entries.add(change.entry());
            if (change.committed() != null) {
                waiters.add(change.committed());
            }
        }
        if (changesLeftOut > 0) {
            String loss = changesLeftOut + " changes through node " + cluster.localNodeId() + " were not recorded";
            LOG.warn("The audit log could not keep up: {}", loss);
            entries.add(AuditEntry.done(loop.wallClockMs(), Actor.SYSTEM, new Deed(OVERFLOW, "", loss)));
            changesLeftOut = 0;
        }
        if (areRefusalsDue()) {
            takeRefusals(entries);
        }
        return new Batch(new RecordAudit(freshIds.get(), List.copyOf(entries)), waiters);
    }

    private void takeRefusals(List<AuditEntry> entries) {
        entries.addAll(refusals.values());
        refusals.clear();
        if (refusalsLeftOut > 0) {
            long nowMs = loop.wallClockMs();
            entries.add(new AuditEntry(
                    nowMs,
                    Actor.SYSTEM,
                    new Deed(OVERFLOW, "node " + cluster.localNodeId(), ""),
                    new AuditEntry.Refused(
                            "TOO_MANY_REFUSALS", "These refusals came too fast to be listed", refusalsLeftOut, nowMs)));
            refusalsLeftOut = 0;
        }
        pausing = true;
        loop.schedule(PAUSE_MS, this::endPause);
    }

    private synchronized void endPause() {
        pausing = false;
        wake();
    }

    private void send(Batch batch) {
        var unused = cluster.submit(batch.command()).whenComplete((outcome, failure) -> {
            if (failure == null) {
                batch.waiters().forEach(waiter -> waiter.complete(null));
                sent();
            } else {
                failed(batch, failure);
            }
        });
    }

    private synchronized void sent() {
        sending = false;
        wake();
    }

    private synchronized void failed(Batch batch, Throwable failure) {
        if (closed) {
            LOG.warn("This node stops with audit entries that may not be recorded: {}", failure.getMessage());
            drained.complete(null);
        } else {
            LOG.debug("Audit entries will be sent again", failure);
            loop.execute(() -> loop.schedule(PAUSE_MS, () -> send(batch)));
        }
    }
}
