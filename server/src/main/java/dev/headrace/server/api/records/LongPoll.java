package dev.headrace.server.api.records;

import dev.headrace.protocol.Scheduler;
import dev.headrace.replication.ReadableReplica;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.jspecify.annotations.Nullable;

/**
 * Reads a fetch's partitions, again whenever one of them has news, until the result is worth sending or the wait is
 * over. The connection's event loop owns it; replicas and the gate wake it from other threads.
 */
final class LongPoll {
    private final FetchPlan plan;
    private final Sources sources;
    private final ReadGate gate;
    private final Scheduler loop;
    private final Executor disk;
    private final CompletableFuture<List<PartitionData>> done = new CompletableFuture<>();
    private final Runnable watcher = this::wake;

    /** Set from a wake-up until the pass that it causes begins. */
    private final AtomicBoolean woken = new AtomicBoolean();

    private Scheduler.@Nullable Timer timer;
    private Scheduler.@Nullable Timer gateTimer;
    private Set<ReadableReplica> watched = new HashSet<>();
    private boolean watchesGate;
    private boolean expired;
    private boolean reading;
    private boolean readAgain;

    LongPoll(FetchPlan plan, Sources sources, ReadGate gate, Executor disk) {
        this.plan = plan;
        this.sources = sources;
        this.gate = gate;
        this.loop = plan.reader().loop();
        this.disk = disk;
        this.expired = plan.maxWaitMs() <= 0;
    }

    /** The future completes on the event loop, with a result for each target. */
    CompletableFuture<List<PartitionData>> start() {
        read();
        return done;
    }

    private void wake() {
        if (woken.compareAndSet(false, true)) {
            loop.execute(() -> {
                woken.set(false);
                read();
            });
        }
    }

    private void read() {
        if (reading) {
            readAgain = true;
        } else if (!done.isDone()) {
            reading = true;
            readAgain = false;
            proceed(new FetchPass(plan, sources, gate), false);
        }
    }

    private void proceed(FetchPass pass, boolean onDiskThread) {
        Executor backOnLoop = onDiskThread ? loop : Runnable::run;
        try {
            if (pass.proceed(onDiskThread)) {
                backOnLoop.execute(() -> conclude(pass));
            } else {
                disk.execute(() -> proceed(pass, true));
            }
        } catch (RuntimeException bug) {
            pass.discard();
            backOnLoop.execute(() -> {
                stopWaiting();
                done.completeExceptionally(bug);
            });
        }
    }

    private void conclude(FetchPass pass) {
        reading = false;
        if (expired || pass.isWorthSending()) {
            stopWaiting();
            pass.sent();
            done.complete(pass.results());
            return;
        }
        pass.discard();
        if (timer == null) {
            timer = loop.schedule(plan.maxWaitMs(), this::expire);
        }
        watchTails(pass.tails());
        watchGate(pass);
        if (readAgain) {
            wake();
        }
    }

    private void expire() {
        expired = true;
        read();
    }

    private void watchTails(List<FetchPass.Tail> tails) {
        Set<ReadableReplica> before = watched;
        watched = new HashSet<>();
        for (FetchPass.Tail tail : tails) {
            if (watched.add(tail.replica()) && !before.remove(tail.replica())) {
                // What happened between the read and now woke nobody.
                readAgain |= !tail.replica().watch(tail.highWatermark(), watcher);
            }
        }
        before.forEach(replica -> replica.unwatch(watcher));
    }

    private void watchGate(FetchPass pass) {
        unwatchGate();
        if (pass.isGated()) {
            watchesGate = true;
            readAgain |= !gate.watch(pass.gateVersion(), watcher);
        }
        if (pass.lookAgainMs() < plan.maxWaitMs()) {
            gateTimer = loop.schedule(Math.max(1, pass.lookAgainMs()), this::read);
        }
    }

    private void unwatchGate() {
        if (watchesGate) {
            watchesGate = false;
            gate.unwatch(watcher);
        }
        if (gateTimer != null) {
            gateTimer.cancel();
            gateTimer = null;
        }
    }

    private void stopWaiting() {
        if (timer != null) {
            timer.cancel();
        }
        watched.forEach(replica -> replica.unwatch(watcher));
        unwatchGate();
    }
}
