package dev.headrace.cluster.audit;

import dev.headrace.cluster.Actor;
import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.command.Audited;
import dev.headrace.protocol.Scheduler;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;

/** A node's way into the audit log. It has one. Any thread may call it, and nothing blocks. */
public final class Audit {
    private final Cluster cluster;
    private final Scheduler loop;
    private final Supplier<Uuid> freshIds;
    private final Backlog backlog;

    public Audit(Cluster cluster, Scheduler loop, Supplier<Uuid> freshIds) {
        this.cluster = cluster;
        this.loop = loop;
        this.freshIds = freshIds;
        this.backlog = new Backlog(cluster, loop, freshIds);
    }

    /** For one request. In a dry run nothing is changed, so nothing is recorded. */
    public Auditor as(Actor actor, boolean dryRun) {
        return new Auditor(this, actor, dryRun);
    }

    /** Sends what waits, without the usual pause and for the last time. It completes once that is committed. */
    public CompletableFuture<Void> close() {
        return backlog.close();
    }

    Cluster cluster() {
        return cluster;
    }

    Backlog backlog() {
        return backlog;
    }

    long nowMs() {
        return loop.wallClockMs();
    }

    <R> CompletableFuture<R> submit(Actor actor, List<Deed> deeds, Command<R> command) {
        return cluster.submit(new Audited<>(freshIds.get(), nowMs(), actor, deeds, command));
    }
}
