package dev.headrace.protocol.records;

import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.records.InvalidRecords.Fault;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.RecordBatch;

/** Walks the records of one batch after another, checking each and noting what the header must say of them. */
final class RecordScan {
    /** More faults than this are not listed; the batch is refused all the same. */
    static final int MAX_FAULTS = 1_000;

    /**
     * Records and headers together. Whoever decodes a batch, as compaction and consumers do, builds objects for each,
     * and a header takes two bytes that compress to nothing.
     */
    static final int MAX_PARTS = 1_000_000;

    private final List<Fault> faults = new ArrayList<>();
    private long parts;
    private long maxTimestampMs;
    private boolean numberedInOrder;

    long maxTimestampMs() {
        return maxTimestampMs;
    }

    boolean numberedInOrder() {
        return numberedInOrder;
    }

    void run(RecordInput input, int count, long baseTimestampMs, BatchRules rules, long nowMs) {
        faults.clear();
        parts = 0;
        maxTimestampMs = RecordBatch.NO_TIMESTAMP;
        numberedInOrder = true;
        for (int index = 0; index < count; index++) {
            int sizeBytes = input.readVarint();
            long end = input.position() + sizeBytes;
            input.readByte(); // Attributes, none of which is defined.
            long timestampMs = baseTimestampMs + input.readVarlong();
            numberedInOrder &= input.readVarint() == index;
            boolean hasKey = skipField(input);
            skipField(input);
            skipHeaders(input);
            if (input.position() != end) {
                throw RecordInput.malformed("the length of record " + index + " does not match its contents");
            }
            maxTimestampMs = Math.max(maxTimestampMs, timestampMs);
            if (faults.size() < MAX_FAULTS) {
                judge(index, hasKey, timestampMs, rules, nowMs);
            }
        }
        if (!input.atEnd()) {
            throw RecordInput.malformed("it holds more than the " + count + " records that its header counts");
        }
        if (!faults.isEmpty()) {
            throw new InvalidRecords(faults);
        }
    }

    private void judge(int index, boolean hasKey, long timestampMs, BatchRules rules, long nowMs) {
        if (rules.keyRequired() && !hasKey) {
            faults.add(new Fault(
                    index, Errors.INVALID_RECORD, "A compacted topic needs a key on every record. Give it one."));
            return;
        }
        BatchRules.Timestamps allowed = rules.timestamps();
        if (allowed.logAppendTime() || timestampMs == RecordBatch.NO_TIMESTAMP) {
            return;
        }
        if (timestampMs < 0 && rules.keyRequired()) {
            // The format's writer refuses such a record, so compaction could never copy it.
            faults.add(
                    new Fault(
                            index,
                            Errors.INVALID_TIMESTAMP,
                            "Timestamp " + timestampMs
                                    + " is before 1970, which a compacted topic cannot hold. Put that time in the record's value."));
        } else if (excessMs(nowMs, timestampMs) > allowed.maxBeforeMs()) {
            faults.add(outOfRange(index, timestampMs, allowed.maxBeforeMs(), "before"));
        } else if (excessMs(timestampMs, nowMs) > allowed.maxAfterMs()) {
            faults.add(outOfRange(index, timestampMs, allowed.maxAfterMs(), "after"));
        }
    }

    /** By how much the first time is after the second, without overflowing. */
    private static long excessMs(long firstMs, long secondMs) {
        if (firstMs <= secondMs) {
            return 0;
        }
        return firstMs - secondMs < 0 ? Long.MAX_VALUE : firstMs - secondMs;
    }

    private static Fault outOfRange(int index, long timestampMs, long limitMs, String side) {
        return new Fault(
                index,
                Errors.INVALID_TIMESTAMP,
                "Timestamp " + timestampMs + " is more than " + limitMs + " ms " + side
                        + " the broker's time. Check the producer's clock, or raise message.timestamp." + side
                        + ".max.ms on the topic.");
    }

    private void skipHeaders(RecordInput input) {
        int count = input.readVarint();
        if (count < 0) {
            throw RecordInput.malformed("a record has a negative number of headers");
        }
        parts += 1L + count;
        if (parts > MAX_PARTS) {
            throw new Refusal(
                    Errors.MESSAGE_TOO_LARGE,
                    "The batch has more than " + MAX_PARTS + " records and headers. Send smaller batches.");
        }
        for (int i = 0; i < count; i++) {
            if (!skipField(input)) {
                throw RecordInput.malformed("a header has no name");
            }
            skipField(input);
        }
    }

    /** Returns whether the field is there; a negative length means null. */
    private static boolean skipField(RecordInput input) {
        int length = input.readVarint();
        if (length < 0) {
            return false;
        }
        input.skip(length);
        return true;
    }
}
