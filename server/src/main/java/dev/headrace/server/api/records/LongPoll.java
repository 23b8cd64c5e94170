package dev.headrace.server.api.records;

import dev.headrace.protocol.Scheduler;
import dev.headrace.replication.PartitionLeader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.jspecify.annotations.Nullable;

/**
 * Reads a fetch's partitions, again whenever one of them has news, until the result is worth sending or the wait is
 * over. The connection's event loop owns it; leaders wake it from storage threads.
 */
final class LongPoll {
    private final FetchPlan plan;
    private final Leaders leaders;
    private final ReadGate gate;
    private final Scheduler loop;
    private final Executor disk;
    private final ReadAhead readAhead;
    private final CompletableFuture<List<PartitionData>> done = new CompletableFuture<>();
    private final List<PartitionLeader> watched = new ArrayList<>();
    private final Runnable watcher = this::wake;

    /** Set from a wake-up until the pass that it causes begins. */
    private final AtomicBoolean woken = new AtomicBoolean();

    private Scheduler.@Nullable Timer timer;
    private @Nullable Runnable gateWatcher;
    private boolean expired;
    private boolean reading;
    private boolean readAgain;

    LongPoll(FetchPlan plan, Leaders leaders, ReadGate gate, Executor disk, ReadAhead readAhead) {
        this.readAhead = readAhead;
        this.plan = plan;
        this.leaders = leaders;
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
            proceed(new FetchPass(plan, leaders, gate, readAhead), false);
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
            done.complete(pass.results());
            pass.nextReads().forEach(next -> readAhead.expect(next, loop));
            return;
        }
        pass.discard();
        if (timer == null) {
            startWaiting(pass.tails());
        }
        if (pass.hasWithheld() && gateWatcher == null) {
            // What was withheld is not watched, so a change ends the wait: the reader's next fetch watches what it may
            // read.
            gateWatcher = () -> loop.execute(this::expire);
            if (!gate.watch(pass.gateVersion(), gateWatcher)) {
                gateWatcher.run();
            }
        }
        if (readAgain) {
            wake();
        }
    }

    private void expire() {
        expired = true;
        read();
    }

    private void startWaiting(List<FetchPass.Tail> tails) {
        timer = loop.schedule(plan.maxWaitMs(), this::expire);
        for (FetchPass.Tail tail : tails) {
            watched.add(tail.leader());
            // What happened between the read and now woke nobody.
            readAgain |= !tail.leader().watch(tail.highWatermark(), watcher);
        }
    }

    private void stopWaiting() {
        if (timer != null) {
            timer.cancel();
        }
        watched.forEach(leader -> leader.unwatch(watcher));
        if (gateWatcher != null) {
            gate.unwatch(gateWatcher);
        }
    }
}
