package dev.headrace.server.flow;

import dev.headrace.cluster.flow.FlowRule.Effects;
import dev.headrace.cluster.flow.FlowRule.IdlePause;
import dev.headrace.server.api.records.Allowance;

/**
 * How one reader of one partition stands under one rule. It keeps what happened and when, and never a deadline, so a
 * changed rule applies at once. Any thread may call it.
 *
 * <p>A rate is kept by debt: a reader that owes nothing gets at least one whole batch, however large, and then waits
 * until the rate has paid for it.
 */
final class Pace implements Allowance.Account {
    /** One reply carries this much of the rate. */
    static final long SHARE_MS = 100;

    static final long LOW_PRIORITY_SHARE_MS = 500;

    /** At low priority, less than {@link #GATHER_BYTES} waits this long for more. */
    static final long GATHER_MS = 250;

    static final long GATHER_BYTES = 512 * 1024;

    /** At low priority, more than that waits while others are served, but no longer than this. */
    static final long MAX_YIELD_MS = 100;

    /** Others count as being served for this long after they were offered records. */
    static final long QUIET_MS = 20;

    /** A window may close, or a lag cross a threshold, with nothing to announce it. */
    static final long MAX_LOOK_AGAIN_MS = 500;

    private static final double AVERAGING_MS = 5_000;
    private static final long NEVER = Long.MIN_VALUE / 2;

    /**
     * What a reader finds when it asks.
     *
     * @param waitingBytes known only at low priority
     * @param othersServedMs when a reader of normal priority was last offered records
     */
    record Look(long nowMs, long waitingRecords, long waitingBytes, long othersServedMs) {}

    private final Totals totals;
    private final Balance balance = new Balance();
    private final long createdMs;
    private long lookedMs;
    private long servedMs = NEVER;
    private long emptyMs = NEVER;
    private int emptyFetches;
    private long waitingSinceMs = NEVER;
    private long waitingRecords;
    private boolean delaying;
    private long delayedMs;
    private double recentBytes;

    Pace(Totals totals, long nowMs) {
        this.totals = totals;
        this.createdMs = nowMs;
        this.lookedMs = nowMs;
    }

    synchronized Allowance allowance(Effects effects, Look look) {
        advance(effects, look.nowMs());
        waitingRecords = look.waitingRecords();
        if (waitingRecords == 0) {
            waitingSinceMs = NEVER;
        } else if (waitingSinceMs == NEVER) {
            waitingSinceMs = lookedMs;
        }
        long waitMs = Math.max(Math.max(debtMs(effects), pauseMs(effects)), priorityMs(effects, look));
        delaying = waitMs > 0 && waitingRecords > 0;
        return (waitMs > 0 ? Allowance.nothingFor(Math.min(waitMs, MAX_LOOK_AGAIN_MS)) : share(effects))
                .chargedTo(this);
    }

    synchronized void served(int sizeBytes, long nowMs) {
        balance.spend(sizeBytes);
        recentBytes += sizeBytes;
        totals.sentBytes().add(sizeBytes);
        servedMs = nowMs;
        emptyFetches = 0;
        waitingSinceMs = NEVER;
    }

    synchronized void foundNothing(long nowMs) {
        emptyMs = nowMs;
        emptyFetches = (int) Math.min(Integer.MAX_VALUE, emptyFetches + 1L);
    }

    synchronized long lookedMs() {
        return lookedMs;
    }

    synchronized FlowReplies.HeldBack heldBack() {
        // The weight of the time that has passed, so that a young average is not too low.
        double weightMs = AVERAGING_MS * -Math.expm1(-Math.max(1_000, lookedMs - createdMs) / AVERAGING_MS);
        return new FlowReplies.HeldBack(1, waitingRecords, Math.round(recentBytes * 1_000 / weightMs), delayedMs);
    }

    private void advance(Effects effects, long nowMs) {
        // Two threads may read the clock in one order and arrive in the other.
        long passedMs = Math.max(0, nowMs - lookedMs);
        lookedMs += passedMs;
        recentBytes *= Math.exp(-passedMs / AVERAGING_MS);
        if (delaying) {
            long heldMs = Math.min(passedMs, MAX_LOOK_AGAIN_MS);
            delayedMs += heldMs;
            totals.delayedMs().add(heldMs);
        }
        Long rate = effects.bytesPerSecond();
        if (rate == null) {
            balance.clear();
        } else {
            balance.earn(passedMs, rate);
        }
    }

    private long debtMs(Effects effects) {
        Long rate = effects.bytesPerSecond();
        return rate == null ? 0 : balance.debtMs(rate);
    }

    private long pauseMs(Effects effects) {
        IdlePause idle = effects.idle();
        if (idle != null && emptyFetches >= idle.afterFetches()) {
            return emptyMs + idle.pauseMs() - lookedMs;
        }
        Long pauseMs = effects.pauseMs();
        return pauseMs == null ? 0 : servedMs + pauseMs - lookedMs;
    }

    private long priorityMs(Effects effects, Look look) {
        if (!effects.lowPriority() || waitingRecords == 0) {
            return 0;
        }
        long untilMs = look.waitingBytes() < GATHER_BYTES
                ? waitingSinceMs + GATHER_MS
                : Math.min(waitingSinceMs + MAX_YIELD_MS, look.othersServedMs() + QUIET_MS);
        return untilMs - lookedMs;
    }

    /** In whole shares, so that a steady reader asks for the same size each time, which is what was read ahead. */
    private Allowance share(Effects effects) {
        Long rate = effects.bytesPerSecond();
        if (rate == null) {
            return Allowance.COUNTED;
        }
        double shareBytes = Math.ceil(Balance.bytesIn(effects.lowPriority() ? LOW_PRIORITY_SHARE_MS : SHARE_MS, rate));
        double sizeBytes = shareBytes * (1 + Math.floor(balance.bytes() / shareBytes));
        return Allowance.upTo((int) Math.min(sizeBytes, Allowance.COUNTED.maxBytes()));
    }
}
