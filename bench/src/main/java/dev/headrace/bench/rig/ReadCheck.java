package dev.headrace.bench.rig;

import java.util.Arrays;
import java.util.BitSet;

/** Checks that records 0 to n-1 each come back once, intact, and in the order sent within their partition. */
final class ReadCheck {
    private final Payloads payloads;
    private final int expectedCount;
    private final BitSet seen;
    private final int[] lastNumbers = new int[Topic.PARTITIONS];
    private int count;

    ReadCheck(Payloads payloads, int expectedCount) {
        this.payloads = payloads;
        this.expectedCount = expectedCount;
        seen = new BitSet(expectedCount);
        Arrays.fill(lastNumbers, -1);
    }

    void accept(int partition, long offset, byte[] value) {
        int number = payloads.numberOf(value);
        if (number < 0 || number >= expectedCount) {
            throw wrong(partition, offset, "was never written");
        }
        if (seen.get(number)) {
            throw wrong(partition, offset, "is a duplicate");
        }
        if (number < lastNumbers[partition]) {
            throw wrong(partition, offset, "is out of order");
        }
        seen.set(number);
        lastNumbers[partition] = number;
        count++;
    }

    int missingCount() {
        return expectedCount - count;
    }

    private static IllegalStateException wrong(int partition, long offset, String what) {
        return new IllegalStateException("The record at offset " + offset + " of partition " + partition + " " + what);
    }
}
