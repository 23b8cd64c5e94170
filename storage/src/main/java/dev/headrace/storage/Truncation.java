package dev.headrace.storage;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.errors.KafkaStorageException;
import org.jspecify.annotations.Nullable;

/**
 * Moves a log's end. The writer writes what is queued, the cleaner reads what is needed to plan the change, the writer
 * applies it, and a checkpoint makes it durable.
 */
final class Truncation {
    /**
     * @param truncations how often the log had been truncated when this was planned
     * @param shortened the segment that now ends within its file, if there is one
     * @param replay the transactions of what remains, unless the log can work them out by itself
     */
    record Plan(
            int truncations,
            long endOffset,
            @Nullable Shortened shortened,
            Map<Long, List<ProducerState.Sent>> olderBatches,
            @Nullable TransactionReplay replay) {

        /** Returns the segments that have left the log. */
        List<Segment> applyTo(LogState log) {
            if (shortened != null) {
                shortened.segment().cutAt(shortened.end(), shortened.marks());
            }
            boolean skips = endOffset > log.writtenOffset;
            if (skips) {
                log.histories.markPartial();
            }
            log.startOffset = skips ? endOffset : Math.min(log.startOffset, endOffset);
            int kept = log.startOffset == endOffset ? 0 : log.segmentsBelow(endOffset);
            log.writtenOffset = endOffset;
            log.compactedOffset = Math.min(log.compactedOffset, endOffset);
            log.durablyCompactedOffset = Math.min(log.durablyCompactedOffset, endOffset);
            log.triedTombstoneLimitOffset = 0;
            log.committedOffset = Math.min(log.committedOffset, endOffset);
            log.truncations++;
            log.recent.clear();
            log.histories.truncate(endOffset, olderBatches);
            List<Segment> retired = log.retire(kept, log.segments.size());
            log.truncateTransactions(replay);
            return retired;
        }
    }

    /** A segment's new end, and the number of its marks before that. */
    record Shortened(Segment segment, Mark end, int marks) {}

    /** Where the batch before it ends, and where its own offsets begin. */
    private record Dropped(Mark before, long baseOffset) {}

    private final Engine engine;
    private final StoredLog log;
    private final long offset;
    private final boolean skips;
    private final CompletableFuture<Void> done;

    private Truncation(Engine engine, StoredLog log, long offset, boolean skips) {
        this.engine = engine;
        this.log = log;
        this.offset = offset;
        this.skips = skips;
        this.done = engine.newPromise();
    }

    /** Drops the batch that holds the offset and all later ones. */
    static CompletableFuture<Void> cutAt(Engine engine, StoredLog log, long offset) {
        return new Truncation(engine, log, offset, false).start();
    }

    /** Drops everything, and has the log start and end at an offset beyond its end. */
    static CompletableFuture<Void> skipTo(Engine engine, StoredLog log, long offset) {
        return new Truncation(engine, log, offset, true).start();
    }

    private CompletableFuture<Void> start() {
        Engine.whenDone(
                log.tail().predecessorGone(),
                () -> step(engine.threads.writer(), () -> {
                    engine.writer.write(log, log.tail().takeQueued());
                    engine.journal.wake();
                    step(engine.threads.cleaner(), this::plan);
                }));
        return done;
    }

    private void step(Executor thread, Health.Task task) {
        thread.execute(engine.health.guard("truncate log " + log.id(), () -> {
            String refusal = log.refusal();
            if (refusal == null) {
                task.run();
            } else {
                done.completeExceptionally(new KafkaStorageException(refusal));
            }
        }));
    }

    private void plan() {
        try {
            Plan plan = log.reading(() -> planFor(log.view()));
            step(engine.threads.writer(), () -> apply(plan));
        } catch (IOException e) {
            done.completeExceptionally(new KafkaStorageException(e.getMessage(), e));
        }
    }

    private void apply(Plan plan) {
        List<Segment> retired = log.truncate(plan);
        if (retired == null) {
            step(engine.threads.cleaner(), this::plan);
            return;
        }
        log.announce();
        Engine.forward(engine.checkpointer.commit(retired), done);
    }

    private Plan planFor(StoredLog.View view) throws IOException {
        if (skips || offset >= view.writtenOffset()) {
            long endOffset = skips ? Math.max(offset, view.writtenOffset()) : view.writtenOffset();
            return new Plan(
                    view.truncations(),
                    endOffset,
                    null,
                    Map.of(),
                    endOffset > view.writtenOffset() ? new TransactionReplay() : null);
        }
        Segment segment = view.segments().stream()
                .filter(each -> each.end().offset() > offset)
                .findFirst()
                .orElse(null);
        if (segment == null || segment.start().offset() > offset) {
            return new Plan(view.truncations(), offset, null, olderBatches(view, offset), replay(view, offset));
        }
        Dropped first = firstDropped(segment);
        Mark end = first.before();
        // A copy has a gap where its leader's start had passed it. Those offsets are used up, and the end stays beyond.
        long endOffset = Math.max(end.offset(), Math.min(view.startOffset(), Math.min(offset, first.baseOffset())));
        Shortened shortened = null;
        if (end.position() > SegmentHeader.BYTES) {
            int marks = engine.files
                    .floor(segment, mark -> mark.position() < end.position())
                    .count();
            shortened = new Shortened(segment, end, marks);
        }
        return new Plan(
                view.truncations(), endOffset, shortened, olderBatches(view, endOffset), replay(view, endOffset));
    }

    /** Reads the whole log, but only an unclean election takes away markers that were acknowledged. */
    private @Nullable TransactionReplay replay(StoredLog.View view, long endOffset) throws IOException {
        return log.hasSettledBeyond(endOffset) ? TransactionReplay.upTo(engine, view.segments(), endOffset) : null;
    }

    /** The first batch that does not lie wholly below the offset. */
    private Dropped firstDropped(Segment segment) throws IOException {
        try (var cursor = SegmentCursor.atOffset(engine.files, segment, offset)) {
            BatchScanner scanner = cursor.scanner();
            scanner.expectBytes(segment.header().indexIntervalBytes());
            BatchHeader batch = scanner.next();
            while (batch != null && batch.endOffset() <= offset) {
                batch = scanner.next();
            }
            Mark boundary = scanner.before();
            cursor.confirm();
            return new Dropped(boundary, batch == null ? boundary.offset() : batch.baseOffset());
        }
    }

    /** Reads back through the log for the producers that lose more batches than were remembered. */
    private Map<Long, List<ProducerState.Sent>> olderBatches(StoredLog.View view, long endOffset) throws IOException {
        Map<Long, Long> wanted = log.producersShortAfter(endOffset);
        var found = new HashMap<Long, List<ProducerState.Sent>>();
        for (int i = view.segments().size() - 1; i >= 0 && !wanted.isEmpty(); i--) {
            Segment segment = view.segments().get(i);
            if (segment.start().offset() >= endOffset) {
                continue;
            }
            lastBatchesIn(segment, wanted).forEach((producerId, batches) -> {
                batches.addAll(found.getOrDefault(producerId, List.of()));
                if (batches.size() >= ProducerHistory.MAX_BATCHES) {
                    batches.subList(0, batches.size() - ProducerHistory.MAX_BATCHES)
                            .clear();
                    wanted.remove(producerId);
                }
                found.put(producerId, batches);
            });
        }
        return found;
    }

    private Map<Long, List<ProducerState.Sent>> lastBatchesIn(Segment segment, Map<Long, Long> wanted)
            throws IOException {
        var found = new HashMap<Long, List<ProducerState.Sent>>();
        try (var cursor = SegmentCursor.at(engine.files, segment, segment.start())) {
            BatchScanner scanner = cursor.scanner();
            for (BatchHeader batch = scanner.next(); batch != null; batch = scanner.next()) {
                BatchHeader.Sequenced sequenced = batch.sequenced();
                if (sequenced != null && batch.endOffset() <= wanted.getOrDefault(sequenced.producerId(), -1L)) {
                    scanner.verify(batch);
                    List<ProducerState.Sent> batches =
                            found.computeIfAbsent(sequenced.producerId(), id -> new ArrayList<>());
                    batches.add(ProducerState.Sent.of(batch, sequenced));
                    if (batches.size() > ProducerHistory.MAX_BATCHES) {
                        batches.remove(0);
                    }
                }
            }
            cursor.confirm();
        }
        return found;
    }
}
