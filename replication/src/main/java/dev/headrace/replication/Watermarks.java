package dev.headrace.replication;

import dev.headrace.protocol.Refusal;
import dev.headrace.storage.Log;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * How far one leader epoch has stored and acknowledged, and who waits for that. Any thread may call it. Its monitor is
 * held for no I/O and no callback.
 */
final class Watermarks {
    private final Log log;
    private final Waiters awaitingLeader = new Waiters();
    private final Waiters awaitingAll = new Waiters();
    private final Waiters awaitingSync = new Waiters();
    private final Waiters awaitingStart = new Waiters();
    private final List<Runnable> watchers = new ArrayList<>();
    private boolean syncs;
    private long storedOffset;
    private long syncedOffset;
    private volatile Replicated followers;
    private volatile long highWatermark;
    private volatile long syncWantedOffset;
    private volatile @Nullable Refusal ended;

    Watermarks(Log log, boolean syncs, Replicated followers) {
        this.log = log;
        this.syncs = syncs;
        this.followers = followers;
        // A follower learns that batches are acknowledged while its own copies may still be queued, and unreadable.
        this.highWatermark = Math.max(log.startOffset(), Math.min(log.committedOffset(), log.writtenOffset()));
    }

    long highWatermark() {
        return highWatermark;
    }

    boolean meetsMinimum() {
        return followers.meetsMinimum();
    }

    @Nullable
    Refusal ended() {
        return ended;
    }

    /** Follow with {@link #advance}. */
    synchronized void setSyncs(boolean next) {
        syncs = next;
    }

    /** Once this returns, the high watermark passes none of these followers. */
    void followersAt(Replicated next) {
        synchronized (this) {
            followers = next;
        }
        advance();
    }

    /** Catches up with what the log and the followers have done. */
    void advance() {
        List<Runnable> toTell = new ArrayList<>();
        synchronized (this) {
            if (ended != null) {
                return;
            }
            long stored = syncs ? log.syncedOffset() : log.writtenOffset();
            storedOffset = Math.max(storedOffset, stored);
            awaitingLeader.reached(storedOffset, toTell);
            if (followers.meetsMinimum()) {
                raiseHighWatermark(
                        Math.min(stored, syncs ? followers.syncedOffset() : followers.writtenOffset()), toTell);
                syncedOffset = Math.max(syncedOffset, Math.min(log.syncedOffset(), followers.syncedOffset()));
                awaitingSync.reached(Math.min(syncedOffset, highWatermark), toTell);
                awaitingStart.reached(followers.startOffset(), toTell);
            } else {
                awaitingAll.refuseAll(tooFewAfterAppend(), toTell);
                awaitingSync.refuseAll(tooFewAfterAppend(), toTell);
                awaitingStart.refuseAll(tooFewAfterAppend(), toTell);
            }
        }
        toTell.forEach(Runnable::run);
    }

    private void raiseHighWatermark(long offset, List<Runnable> toTell) {
        if (offset > highWatermark) {
            highWatermark = offset;
            log.markCommitted(offset);
            awaitingAll.reached(offset, toTell);
            toTell.addAll(watchers);
        }
    }

    private static Refusal tooFewAfterAppend() {
        return new Refusal(
                Errors.NOT_ENOUGH_REPLICAS_AFTER_APPEND,
                "Too few replicas are in sync to acknowledge this, though it may yet take effect. Try again.");
    }

    void await(Acks acks, long endOffset, Consumer<@Nullable Refusal> onOutcome) {
        Refusal outcome = null;
        synchronized (this) {
            if (endOffset > reached(acks)) {
                outcome = acks == Acks.LEADER ? ended : obstacle();
                if (outcome == null) {
                    if (acks == Acks.ALL_SYNCED) {
                        syncWantedOffset = Math.max(syncWantedOffset, endOffset);
                    }
                    waiters(acks).add(endOffset, onOutcome);
                    return;
                }
            }
        }
        onOutcome.accept(outcome);
    }

    /**
     * How far a copy has got, for judging its lag. One that has written a transaction's batch and does not sync it holds
     * that up, even where the topic's durability asks for no sync.
     */
    long progressOf(long copyStoredOffset, long copySyncedOffset) {
        long wanted = syncWantedOffset;
        return copyStoredOffset >= wanted && copySyncedOffset < wanted ? copySyncedOffset : copyStoredOffset;
    }

    /** All that has been confirmed as synced lies below it, and so must be synced on a replica that joins. */
    synchronized long promisedSyncedOffset() {
        return Math.min(syncWantedOffset, syncedOffset);
    }

    private long reached(Acks acks) {
        return switch (acks) {
            case LEADER -> storedOffset;
            case ALL_IN_SYNC -> highWatermark;
            case ALL_SYNCED -> Math.min(syncedOffset, highWatermark);
        };
    }

    private Waiters waiters(Acks acks) {
        return switch (acks) {
            case LEADER -> awaitingLeader;
            case ALL_IN_SYNC -> awaitingAll;
            case ALL_SYNCED -> awaitingSync;
        };
    }

    /** Waits until the in-sync followers have durably moved their start to the offset. */
    void awaitStart(long startOffset, Consumer<@Nullable Refusal> onOutcome) {
        Refusal outcome;
        synchronized (this) {
            outcome = obstacle();
            if (outcome == null && startOffset > followers.startOffset()) {
                awaitingStart.add(startOffset, onOutcome);
                return;
            }
        }
        onOutcome.accept(outcome);
    }

    private @Nullable Refusal obstacle() {
        return ended != null || followers.meetsMinimum() ? ended : tooFewAfterAppend();
    }

    synchronized boolean watch(long seenHighWatermark, Runnable watcher) {
        watchers.add(watcher);
        return highWatermark == seenHighWatermark && ended == null;
    }

    synchronized void unwatch(Runnable watcher) {
        watchers.remove(watcher);
    }

    /** Returns the callbacks to run, so that the caller can first release its own lock. */
    synchronized List<Runnable> end(Refusal reason) {
        List<Runnable> toTell = new ArrayList<>();
        if (ended == null) {
            ended = reason;
            List.of(awaitingLeader, awaitingAll, awaitingSync, awaitingStart)
                    .forEach(waiters -> waiters.refuseAll(reason, toTell));
            toTell.addAll(watchers);
        }
        return toTell;
    }
}
