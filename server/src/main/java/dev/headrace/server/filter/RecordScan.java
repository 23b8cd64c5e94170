package dev.headrace.server.filter;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.records.RecordCursor;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.server.filter.RecordFilter.Verdict;
import dev.headrace.storage.AbortedBatches;
import dev.headrace.storage.TagCandidates;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Shows a visitor the records of one partition, of a topic or a view, that an expression lets through. It serves one
 * search by a person, on one thread, and blocks.
 */
public final class RecordScan {
    private static final int CHUNK_BYTES = 64 * 1024;

    /** Gets each match, before its first header. */
    @FunctionalInterface
    public interface Visitor {
        /** Returns whether it wants more. */
        boolean visit(RecordCursor record);
    }

    private final ReadableReplica replica;
    private final @Nullable ViewPartition view;
    private final @Nullable Expression where;
    private final boolean readCommitted;
    private final Budget budget;
    private final long endOffset;
    private long judged;
    private long failed;
    private long judgedEarlier;
    private long failedEarlier;

    /** @param view opened on the same replica, at the same isolation level */
    public RecordScan(
            ReadableReplica replica,
            @Nullable ViewPartition view,
            @Nullable Expression where,
            boolean readCommitted,
            Budget budget) {
        this.replica = replica;
        this.view = view;
        this.where = where;
        this.readCommitted = readCommitted;
        this.budget = budget;
        this.endOffset = readCommitted ? replica.lastStableOffset() : replica.highWatermark();
    }

    /** Where what may be read ended when the scan was made. */
    public long endOffset() {
        return endOffset;
    }

    /** How many records it has looked at, not counting those that the view hides. */
    public long judged() {
        return judged;
    }

    /** For how many of those the expression had no answer. */
    public long failed() {
        return failed;
    }

    /** For one whose records will be visited again. */
    public void uncountLastVisit() {
        judged = judgedEarlier;
        failed = failedEarlier;
    }

    public boolean hasBudget() {
        return budget.allowsBatch();
    }

    /**
     * Returns the offset below which everything has been judged: {@code toOffset}, unless the visitor or the budget
     * stopped it.
     *
     * @param freeOffsets so many are judged whatever the budget, so that a search always gets further
     */
    public long visit(long fromOffset, long toOffset, int freeOffsets, Visitor visitor) throws IOException {
        judgedEarlier = judged;
        failedEarlier = failed;
        long offset = fromOffset;
        try (var record = new RecordCursor()) {
            while (offset < toOffset && (offset - fromOffset < freeOffsets || hasBudget())) {
                TagCandidates read = view != null
                        ? view.candidates(offset, endOffset)
                        : ViewPartition.everything(
                                replica, ViewPartition.range(offset, endOffset, CHUNK_BYTES, readCommitted));
                if (read.endOffset() <= offset) {
                    return toOffset;
                }
                ByteBuf batches = read.batches();
                var aborted = new AbortedBatches(read.aborted());
                for (int at = 0; at < batches.writerIndex(); at += Batch.sizeBytes(batches, at)) {
                    if (Batch.isControl(batches, at) || aborted.contains(batches, at)) {
                        continue;
                    }
                    for (record.open(batches, at); record.next(); ) {
                        if (record.offset() >= toOffset) {
                            return toOffset;
                        }
                        if (record.offset() - fromOffset >= freeOffsets && !hasBudget()) {
                            return record.offset();
                        }
                        budget.spendBytes(record.sizeBytes());
                        if (record.offset() >= offset && matches(record) && !visitor.visit(record)) {
                            return record.offset() + 1;
                        }
                    }
                }
                // What was passed over has a price too, or a stretch of aborted records would have no limit.
                budget.spendBytes(read.readBytes() / 2);
                offset = read.endOffset();
            }
        }
        return Math.min(offset, toOffset);
    }

    private boolean matches(RecordCursor record) {
        if (view != null && test(view.filter(), record) != Verdict.MATCH) {
            return false;
        }
        judged++;
        Verdict verdict = where == null ? Verdict.MATCH : test(where, record);
        failed += verdict == Verdict.FAILURE || verdict == Verdict.TOO_COSTLY ? 1 : 0;
        return verdict == Verdict.MATCH;
    }

    private Verdict test(RecordFilter filter, RecordCursor record) {
        Verdict verdict = filter.test(record, replica.id().index(), budget);
        record.rewindHeaders();
        return verdict;
    }
}
