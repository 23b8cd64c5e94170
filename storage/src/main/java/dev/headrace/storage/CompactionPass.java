package dev.headrace.storage;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.common.utils.internals.CloseableIterator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compacts one log once, in short steps on the cleaner's thread. It first notes the latest offset of each key in the
 * dirty records, until its table is full. Then it rewrites the segments up to there, oldest first and small ones
 * together. Each result replaces its inputs in one checkpoint, so a crash leaves either it or them.
 */
final class CompactionPass {
    private static final Logger LOG = LoggerFactory.getLogger(CompactionPass.class);
    private static final int STEP_BYTES = 1 << 20;

    private final Engine engine;
    private final StoredLog log;
    private final CleanupPolicy.CompactionPlan plan;
    private final KeyTable keys;
    private final Queue<Segment> unmapped = new ArrayDeque<>();
    private final Queue<Segment> unwritten = new ArrayDeque<>();
    private final List<Segment> inputs = new ArrayList<>();

    private long mappedOffset;
    private int inputsRead;
    private @Nullable SegmentCursor cursor;
    private AbortedBatches aborted = AbortedBatches.NONE;
    private @Nullable CompactionFilter filter;
    private @Nullable Segment output;
    private boolean finished;

    CompactionPass(Engine engine, StoredLog log, CleanupPolicy.CompactionPlan plan) {
        this.engine = engine;
        this.log = log;
        this.plan = plan;
        this.mappedOffset = plan.endOffset();
        this.keys =
                new KeyTable(engine.options.compactionMemoryBytes(), Math.max(0, mappedOffset - plan.dirtyOffset()));
        plan.segments().stream()
                .filter(segment -> segment.end().offset() > plan.dirtyOffset())
                .forEach(unmapped::add);
    }

    /** Whether it ran to its end, rather than being given up. */
    boolean isFinished() {
        return finished;
    }

    /** Does some work, and returns whether there is more. */
    boolean step() throws IOException {
        if (!log.cleanup().isStillValid(plan)) {
            return false;
        }
        try {
            if (!unmapped.isEmpty()) {
                mapKeys(unmapped.element());
                return true;
            }
            return rewrite(filter != null ? filter : beginRewriting());
        } catch (CorruptSegmentException e) {
            if (!e.segment().isRetired()) {
                log.markDamaged(e.damage());
            }
            return false;
        } catch (KafkaException e) {
            // The batch is as it was appended, so this is no fault of the disk's and need not stop anything else.
            LOG.error("Log {} is not compacted: it holds a batch whose records cannot be read", log.id(), e);
            return false;
        }
    }

    /** Lets go of the segment being read, and of one that is half written. */
    void close() throws IOException {
        closeCursor();
        Segment abandoned = output;
        output = null;
        if (abandoned != null && !engine.health.hasFailed()) {
            engine.files.delete(abandoned);
        }
    }

    private void mapKeys(Segment segment) throws IOException {
        if (cursor == null) {
            aborted = abortedIn(segment);
            cursor = SegmentCursor.atOffset(engine.files, segment, plan.dirtyOffset());
        }
        SegmentCursor reading = cursor;
        for (long bytes = 0; bytes < STEP_BYTES; ) {
            BatchHeader batch = reading.scanner().next();
            // An aborted record replaces nothing.
            if (batch == null
                    || !(aborted.contains(batch) || mapKeys(reading.scanner().records(batch)))) {
                reading.confirm();
                closeCursor();
                unmapped.remove();
                if (batch != null) {
                    unmapped.clear();
                }
                return;
            }
            bytes += batch.sizeBytes();
        }
    }

    private AbortedBatches abortedIn(Segment segment) throws IOException {
        return new AbortedBatches(log.transactions().abortedIn(segment, 0, Long.MAX_VALUE));
    }

    /** Returns false when the table is full. */
    private boolean mapKeys(MemoryRecords bytes) {
        RecordBatch batch = bytes.batches().iterator().next();
        if (batch.isControlBatch()) {
            return true;
        }
        try (CloseableIterator<Record> records = batch.streamingIterator(BufferSupplier.NO_CACHING)) {
            while (records.hasNext()) {
                Record record = records.next();
                if (record.offset() >= plan.dirtyOffset()
                        && record.hasKey()
                        && !keys.put(record.key(), record.offset())) {
                    mappedOffset = record.offset();
                    return false;
                }
            }
        }
        return true;
    }

    private CompactionFilter beginRewriting() {
        plan.segments().stream()
                .filter(segment -> segment.start().offset() < mappedOffset)
                .forEach(unwritten::add);
        filter = new CompactionFilter(keys, mappedOffset, plan, engine.clock.wallClockMs());
        return filter;
    }

    private boolean rewrite(CompactionFilter rewriting) throws IOException {
        Segment target = output;
        if (target != null) {
            if (inputsRead < inputs.size()) {
                copy(rewriting, target);
                return true;
            }
            return swap(target);
        }
        if (unwritten.isEmpty()) {
            log.cleanup().compacted(plan, mappedOffset, rewriting.tombstonesDueMs());
            engine.checkpointer.start();
            finished = true;
            return false;
        }
        return beginOutput();
    }

    private boolean beginOutput() throws IOException {
        LogSettings.Rolling rolling = plan.settings().rolling();
        inputs.clear();
        inputsRead = 0;
        long bytes = 0;
        engine.space.measure();
        while (!unwritten.isEmpty()) {
            long withNext = bytes + unwritten.element().sizeBytes();
            if ((!inputs.isEmpty() && withNext > rolling.segmentBytes()) || !engine.space.hasRoomToCompact(withNext)) {
                break;
            }
            inputs.add(unwritten.remove());
            bytes = withNext;
        }
        if (inputs.isEmpty()) {
            LOG.warn(
                    "Log {} is not compacted: the disk has no room for a copy of {}",
                    log.id(),
                    unwritten.element().path());
            return false;
        }
        SegmentHeader first = inputs.get(0).header();
        output = engine.files.allocate(
                log.id(), first.baseOffset(), first.createdMs(), rolling.indexIntervalBytes(), SegmentHeader.COMPACTED);
        engine.files.write(output, 0, output.header().encode());
        return true;
    }

    private void copy(CompactionFilter rewriting, Segment target) throws IOException {
        Segment input = inputs.get(inputsRead);
        if (cursor == null) {
            aborted = abortedIn(input);
            cursor = SegmentCursor.at(engine.files, input, input.start());
        }
        SegmentCursor reading = cursor;
        long endOffset = inputs.get(inputs.size() - 1).end().offset();
        long position = target.end().position();
        var kept = new ByteArrayOutputStream();
        for (long bytes = 0; bytes < STEP_BYTES; ) {
            BatchHeader batch = reading.scanner().next();
            if (batch == null) {
                reading.confirm();
                closeCursor();
                inputsRead++;
                break;
            }
            // The last batch stays even without records, so that a reader can always reach the segment's end.
            ByteBuffer left = rewriting.apply(
                    reading.scanner().records(batch), batch, aborted.contains(batch), batch.endOffset() == endOffset);
            if (left.hasRemaining()) {
                target.extend(BatchHeader.of(Unpooled.wrappedBuffer(left), 0), input.newestMs());
                kept.write(left.array(), left.arrayOffset() + left.position(), left.remaining());
            }
            bytes += batch.sizeBytes();
        }
        engine.files.write(target, position, ByteBuffer.wrap(kept.toByteArray()));
    }

    private boolean swap(Segment target) throws IOException {
        target.seal();
        engine.files.flush(requireNonNull(target.pendingFlush()));
        if (!log.cleanup().replace(plan, inputs, target)) {
            return false;
        }
        output = null;
        engine.checkpointer.discard(inputs);
        return true;
    }

    private void closeCursor() {
        if (cursor != null) {
            cursor.close();
            cursor = null;
        }
    }
}
