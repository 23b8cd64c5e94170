package dev.headrace.replication;

import dev.headrace.protocol.Batch;
import dev.headrace.replication.wire.Note;
import dev.headrace.replication.wire.NoteFormat;
import dev.headrace.replication.wire.Outbox;
import dev.headrace.storage.Log;
import dev.headrace.storage.LogStore;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The follower's end of one stream. The replication loop owns it. Every event just has {@link #step} look again. */
final class Following {
    private enum Phase {
        /** For the image to reach the stream's epoch, or for an earlier truncation. */
        WAITING,
        TRUNCATING,
        /** Until what earlier streams queued is stored, so that a stalled disk is given no more. */
        SETTLING,
        FOLLOWING,
        /** Until the log durably starts where the leader's batches go on. */
        SKIPPING,
        ENDED
    }

    private static final Logger LOG = LoggerFactory.getLogger(Following.class);

    private final Note.Begin begin;
    private final Outbox outbox;
    private final LogStore store;
    private final Surroundings around;
    private final Runnable wake;
    private final Consumer<Following> onEnd;
    private final Deque<Note> heldWhileSkipping = new ArrayDeque<>(0);
    private @Nullable Replica replica;
    private Phase phase = Phase.WAITING;

    /** Nothing beyond this is acknowledged: the log may grow further under a later epoch. */
    private long receivedOffset;

    private long wantedStartOffset;
    private long durableStartOffset;
    private long historiesOffset = -1;
    private Note.@Nullable Ack acknowledged;

    /** Null on a node without a rack, to which no consumer is ever referred. */
    private @Nullable FollowerReads reads;

    private Note.@Nullable Offer offered;

    Following(Note.Begin begin, Outbox outbox, LogStore store, Surroundings around, Consumer<Following> onEnd) {
        this.begin = begin;
        this.outbox = outbox;
        this.store = store;
        this.around = around;
        this.onEnd = onEnd;
        this.wake = around.mailbox().coalesced(this::step);
    }

    Note.Begin begin() {
        return begin;
    }

    /** Called whenever the metadata of the replica changes. */
    void update(Replica current) {
        if (replica == null && current.state().partitionEpoch() >= begin.seat().sinceEpoch()) {
            replica = current;
        }
        step();
    }

    /** Null until this node has the replica that the stream is meant for. */
    @Nullable
    Replica replica() {
        return replica;
    }

    void step() {
        Replica current = replica;
        if (current == null || phase == Phase.ENDED || current.state().leaderEpoch() < begin.leaderEpoch()) {
            return;
        }
        if (current.state().leaderEpoch() > begin.leaderEpoch()) {
            end();
        } else if (phase == Phase.WAITING) {
            reconcile(current);
        } else if (cannotWrite(current)) {
            refuse();
        } else if (phase == Phase.SETTLING || phase == Phase.FOLLOWING) {
            report(current);
        }
    }

    private boolean cannotWrite(Replica current) {
        return current.log().damage() != null
                || store.failure() != null
                || (store.space().nearlyFull() && !current.policy().internal());
    }

    private void reconcile(Replica current) {
        if (current.isBeingTruncated()) {
            return;
        }
        current.onLogChange(wake);
        String damage = current.log().damage();
        if (damage != null && begin.seat().outsider() && current.discardAsFollower(begin.leaderEpoch())) {
            LOG.warn("Refilling partition {} from its leader, because this copy is damaged: {}", current.id(), damage);
        }
        if (cannotWrite(current)) {
            refuse();
            return;
        }
        Log log = current.log();
        Note.Extent leaders = begin.log();
        // Within its own epoch a leader's log only grows, so all that this one has of that epoch is shared.
        long parting = SharedPoint.of(
                log.histories().epochs().starts(),
                log.endOffset(),
                leaders.epochs().starts(),
                Long.MAX_VALUE);
        // After an unclean election, compaction here may have dropped records in favour of ones that are now gone.
        boolean overCompacted = parting < log.committedOffset();
        // While this was no replica, nobody kept the tombstones that it has yet to see.
        boolean stale = begin.seat().newcomer() && current.mayHaveLapsed();
        boolean startsOver = (overCompacted || stale)
                && begin.seat().outsider()
                && current.policy().log().compaction().enabled();
        long shared = startsOver ? 0 : parting;
        // No batch will come to carry the log over a gap that reaches to the leader's end.
        boolean skips = shared < leaders.startOffset() && leaders.startOffset() == leaders.endOffset();
        if (shared >= log.endOffset() && !skips) {
            phase = Phase.SETTLING;
            step();
            return;
        }
        if (shared < log.endOffset()) {
            LOG.info(
                    "Cutting partition {} back from offset {} to {}, where it parts from its leader's",
                    current.id(),
                    log.endOffset(),
                    shared);
        }
        truncate(
                current,
                same -> same.truncateTo(shared)
                        .thenCompose(cut -> skips
                                ? same.advanceStart(leaders.startOffset())
                                : CompletableFuture.completedFuture(null)));
    }

    private void truncate(Replica current, Function<Log, CompletableFuture<Void>> change) {
        CompletableFuture<Void> done = current.truncateAsFollower(begin.leaderEpoch(), change);
        if (done == null) {
            end();
            return;
        }
        phase = Phase.TRUNCATING;
        CompletableFuture<Void> unused =
                done.whenComplete((cut, failure) -> around.mailbox().post(() -> {
                    if (phase == Phase.TRUNCATING) {
                        phase = Phase.SETTLING;
                        if (failure != null) {
                            refuse();
                        }
                    }
                    current.truncationEnded();
                }));
    }

    private void report(Replica current) {
        Log log = current.log();
        boolean syncs = current.policy().log().syncAppends();
        if (phase == Phase.SETTLING) {
            receivedOffset = log.endOffset();
            if ((syncs ? log.syncedOffset() : log.writtenOffset()) < receivedOffset) {
                return;
            }
            // The end counts only if this node had not begun to lead when it was read.
            if (!current.changeAsFollower(begin.leaderEpoch(), same -> {})) {
                end();
                return;
            }
            phase = Phase.FOLLOWING;
            outbox.add(new Note.Ready(begin.stream(), around.incarnation(), receivedOffset));
            if (around.node(around.nodeId()).rack() != null) {
                reads = new FollowerReads(current, begin, around.nodeId());
                current.readThrough(reads);
            }
        }
        var ack = new Note.Ack(
                begin.stream(),
                Math.min(log.writtenOffset(), receivedOffset),
                Math.min(log.syncedOffset(), receivedOffset),
                durableStartOffset,
                log.compactedOffset(),
                historiesOffset);
        boolean news = acknowledged == null || isNews(ack, acknowledged, syncs);
        offer(news);
        if (news) {
            acknowledged = ack;
            outbox.add(ack);
        }
    }

    /** Ahead of an ack, so that the leader knows of the readers by the time that ack moves the high watermark. */
    private void offer(boolean withAck) {
        if (reads != null) {
            reads.refresh();
            Note.Offer offer = reads.offer(withAck);
            if (!offer.equals(offered)) {
                offered = offer;
                outbox.add(offer);
            }
        }
    }

    private static boolean isNews(Note.Ack ack, Note.Ack last, boolean syncs) {
        return ack.syncedOffset() != last.syncedOffset()
                || (!syncs && ack.writtenOffset() != last.writtenOffset())
                || ack.startOffset() != last.startOffset()
                || ack.compactedOffset() != last.compactedOffset()
                || ack.historiesOffset() != last.historiesOffset();
    }

    /** Releases the note. The caller submits what it appends. */
    void received(Note note) {
        Replica current = replica;
        if (phase == Phase.SKIPPING) {
            hold(note);
        } else if (current == null || phase != Phase.FOLLOWING) {
            NoteFormat.discard(note);
        } else if (note instanceof Note.Marks marks && marks.startOffset() > receivedOffset) {
            skip(current, marks);
        } else {
            try {
                if (!backsUpFor(note, current)
                        && !current.changeAsFollower(begin.leaderEpoch(), log -> apply(note, log))) {
                    end();
                }
            } finally {
                NoteFormat.discard(note);
            }
            offer(false);
        }
    }

    /** The leader limits the batches that are unacknowledged, and of the marks between two the latest are enough. */
    private void hold(Note note) {
        if (note instanceof Note.Marks && heldWhileSkipping.peekLast() instanceof Note.Marks) {
            heldWhileSkipping.removeLast();
        }
        heldWhileSkipping.add(note);
    }

    /**
     * An earlier leader may have skipped this log to an offset within a batch that it lacked and this one has. The log
     * then goes back to where that batch begins, and a new stream fills it.
     */
    private boolean backsUpFor(Note note, Replica current) {
        if (!(note instanceof Note.Records records)) {
            return false;
        }
        ByteBuf batches = records.batches();
        long baseOffset = Batch.baseOffset(batches, batches.readerIndex());
        boolean straddles =
                baseOffset < receivedOffset && Batch.endOffset(batches, batches.readerIndex()) > receivedOffset;
        if (!straddles || baseOffset < 0 || current.log().startOffset() < receivedOffset) {
            return false;
        }
        LOG.info("Refilling partition {} from offset {}, where its leader's batch begins", current.id(), baseOffset);
        truncate(current, log -> log.truncateTo(baseOffset));
        refuse();
        return true;
    }

    /**
     * Were a batch beyond the gap stored before the new start, a crash would leave old records, a hole and new records.
     * A later leader that never heard of this start would take that for a whole log.
     */
    private void skip(Replica current, Note.Marks marks) {
        CompletableFuture<Void> done =
                current.truncateAsFollower(begin.leaderEpoch(), log -> log.advanceStart(marks.startOffset()));
        if (done == null) {
            end();
            return;
        }
        phase = Phase.SKIPPING;
        receivedOffset = marks.startOffset();
        // Its other marks are still to be applied, ahead of any notes that an earlier skip has held.
        heldWhileSkipping.addFirst(marks);
        CompletableFuture<Void> unused = done.whenComplete(
                (skipped, failure) -> around.mailbox().post(() -> skipEnded(current, failure == null)));
    }

    private void skipEnded(Replica current, boolean durable) {
        if (phase == Phase.SKIPPING) {
            phase = Phase.FOLLOWING;
        }
        boolean missesNothing = false;
        try {
            if (!durable) {
                refuse();
            }
            current.truncationEnded();
            while (phase == Phase.FOLLOWING && !heldWhileSkipping.isEmpty()) {
                received(heldWhileSkipping.remove());
            }
            missesNothing = true;
        } catch (IndexOutOfBoundsException | IllegalArgumentException malformed) {
            LOG.warn("The leader of partition {} sent a malformed note: {}", begin.partition(), malformed.getMessage());
        } finally {
            if (!missesNothing) {
                // Later batches would be appended over those that are left, as over a gap from compaction.
                refuse();
            }
            store.submit();
        }
    }

    private void apply(Note note, Log log) {
        if (note instanceof Note.Records records) {
            append(records.batches(), log);
            log.markCommitted(records.highWatermark());
        } else if (note instanceof Note.Marks marks) {
            log.markCommitted(marks.highWatermark());
            log.allowTombstoneRemovalBelow(marks.compactedEverywhere());
            moveStart(marks.startOffset(), log);
        } else if (note instanceof Note.Histories histories && histories.endOffset() == receivedOffset) {
            whenDurable(
                    log.histories().adopt(ByteBufUtil.getBytes(histories.encoded())),
                    // One checkpoint may cover two of them, and then completes them in no order.
                    () -> historiesOffset = Math.max(historiesOffset, histories.endOffset()));
        } else {
            throw new IllegalArgumentException("A " + note.getClass().getSimpleName() + " is out of place");
        }
    }

    private void append(ByteBuf batches, Log log) {
        for (int at = batches.readerIndex(); at < batches.writerIndex(); ) {
            int sizeBytes = Batch.sizeBytes(batches, at);
            if (sizeBytes < Batch.HEADER_BYTES
                    || !Batch.checksumMatches(batches, at)
                    || Batch.baseOffset(batches, at) < receivedOffset) {
                throw new IllegalArgumentException("A batch is corrupt or out of order");
            }
            receivedOffset = Batch.endOffset(batches, at);
            log.append(batches.retainedSlice(at, sizeBytes));
            at += sizeBytes;
        }
    }

    private void moveStart(long startOffset, Log log) {
        if (startOffset > wantedStartOffset) {
            wantedStartOffset = startOffset;
            whenDurable(
                    log.advanceStart(startOffset),
                    () -> durableStartOffset = Math.max(durableStartOffset, startOffset));
        }
    }

    private void whenDurable(CompletableFuture<Void> change, Runnable noteIt) {
        CompletableFuture<Void> unused =
                change.whenComplete((done, failure) -> around.mailbox().post(() -> {
                    if (failure == null) {
                        noteIt.run();
                        step();
                    } else {
                        refuse();
                    }
                }));
    }

    private void refuse() {
        if (phase != Phase.ENDED) {
            outbox.add(new Note.Stop(begin.stream()));
            end();
        }
    }

    void end() {
        if (phase != Phase.ENDED) {
            phase = Phase.ENDED;
            heldWhileSkipping.forEach(NoteFormat::discard);
            heldWhileSkipping.clear();
            if (replica != null && reads != null) {
                replica.readThrough(null);
                reads.end();
                reads = null;
            }
            onEnd.accept(this);
        }
    }
}
