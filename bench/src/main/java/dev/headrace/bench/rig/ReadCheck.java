package dev.headrace.bench.rig;

import java.util.Arrays;
import java.util.BitSet;

/** Checks that records 0 to n-1 each come back once, intact, and in the order in which their producer sent them to their partition. Producers take the records in turn. */
final class ReadCheck {
    private final Payloads payloads;
    private final int expectedCount;
    private final BitSet seen;
    private final int producers;
    /** By partition, then by producer. */
    private final int[] lastNumbers;

    ReadCheck(Payloads payloads, int expectedCount, int partitions, int producers) {
        this.payloads = payloads;
        this.expectedCount = expectedCount;
        seen = new BitSet(expectedCount);
        this.producers = producers;
        lastNumbers = new int[partitions * producers];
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
        int stream = partition * producers + number % producers;
        if (number < lastNumbers[stream]) {
            throw wrong(partition, offset, "is out of order");
        }
        seen.set(number);
        lastNumbers[stream] = number;
    }

    private static IllegalStateException wrong(int partition, long offset, String what) {
        return new IllegalStateException("The record at offset " + offset + " of partition " + partition + " " + what);
    }
}
