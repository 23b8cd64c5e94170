package dev.headrace.protocol.records;

import dev.headrace.protocol.records.InvalidRecords.Fault;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.RecordBatch;

/** Walks the records of one batch after another, checking each and noting what the header must say of them. */
final class RecordScan {
    /** More faults than this are not listed; the batch is refused all the same. */
    static final int MAX_FAULTS = 1_000;

    private final List<Fault> faults = new ArrayList<>();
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
        if (nowMs - timestampMs > allowed.maxBeforeMs()) {
            faults.add(outOfRange(index, timestampMs, allowed.maxBeforeMs(), "before"));
        } else if (timestampMs - nowMs > allowed.maxAfterMs()) {
            faults.add(outOfRange(index, timestampMs, allowed.maxAfterMs(), "after"));
        }
    }

    private static Fault outOfRange(int index, long timestampMs, long limitMs, String side) {
        return new Fault(
                index,
                Errors.INVALID_TIMESTAMP,
                "Timestamp " + timestampMs + " is more than " + limitMs + " ms " + side
                        + " the broker's time. Check the producer's clock, or raise message.timestamp." + side
                        + ".max.ms on the topic.");
    }

    private static void skipHeaders(RecordInput input) {
        int count = input.readVarint();
        if (count < 0) {
            throw RecordInput.malformed("a record has a negative number of headers");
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
