package dev.headrace.storage;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Works transactions out again from a log's batches, where what was noted as they came will not do. */
record TransactionReplay(Transactions transactions, List<AbortedTransaction> aborted) {
    TransactionReplay() {
        this(new Transactions(), new ArrayList<>());
    }

    /** The log as it would be if it ended at the offset. */
    static TransactionReplay upTo(Engine engine, List<Segment> segments, long endOffset) throws IOException {
        var replay = new TransactionReplay();
        for (Segment segment : segments) {
            if (segment.start().offset() < endOffset) {
                replay.read(engine, segment, batch -> batch.endOffset() <= endOffset);
            }
        }
        return replay;
    }

    /** The aborted transactions with batches in the first of the segments, which must be stable. */
    static List<AbortedTransaction> abortedInFirst(Engine engine, List<Segment> segments) throws IOException {
        var replay = new TransactionReplay();
        long endOffset = segments.get(0).end().offset();
        Predicate<BatchHeader> matters =
                batch -> batch.baseOffset() < endOffset || replay.transactions.stableOffset(Long.MAX_VALUE) < endOffset;
        for (Segment segment : segments) {
            if (!replay.read(engine, segment, matters)) {
                break;
            }
        }
        return SegmentAborts.select(replay.aborted, 0, endOffset);
    }

    /** Returns whether every batch of the segment was wanted. */
    private boolean read(Engine engine, Segment segment, Predicate<BatchHeader> wanted) throws IOException {
        long nowMs = engine.clock.wallClockMs();
        try (var cursor = SegmentCursor.at(engine.files, segment, segment.start())) {
            BatchScanner scanner = cursor.scanner();
            BatchHeader batch = scanner.next();
            for (; batch != null && wanted.test(batch); batch = scanner.next()) {
                scanner.verify(batch);
                AbortedTransaction ended = transactions.add(batch, scanner.marker(batch), nowMs);
                transactions.settle(batch.endOffset());
                if (ended != null) {
                    aborted.add(ended);
                }
            }
            cursor.confirm();
            return batch == null;
        }
    }
}
