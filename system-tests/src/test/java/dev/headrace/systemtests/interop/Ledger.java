package dev.headrace.systemtests.interop;

import java.util.ArrayList;
import java.util.List;

/** Makes up the records of one topic, and remembers at which offset each belongs. */
final class Ledger {
    private static final int RECORDS_PER_WAVE = 20;

    // librdkafka and kafka-python send a batch uncompressed unless that is larger, so even one record must shrink.
    private static final List<Message.Header> HEADERS =
            List.of(new Message.Header("padding", "ab".repeat(200)), new Message.Header("größe", "naïve ☃"));

    private final int partitions;
    private final List<Message> written = new ArrayList<>();
    private long endOffset;

    Ledger(int partitions) {
        this.partitions = partitions;
    }

    /** New records for every partition. Some have a null key and some a null value. */
    List<Message> nextWave() {
        List<Message> wave = new ArrayList<>();
        for (int partition = 0; partition < partitions; partition++) {
            for (long offset = endOffset; offset < endOffset + RECORDS_PER_WAVE; offset++) {
                String key = offset % 5 == 1 ? null : "clé " + partition + "/" + offset;
                String value = offset % 5 == 3 ? null : "line one\nзначение\0" + partition + "/" + offset;
                wave.add(new Message(partition, offset, key, value, HEADERS));
            }
        }
        endOffset += RECORDS_PER_WAVE;
        written.addAll(wave);
        return wave;
    }

    List<Message> written() {
        return List.copyOf(written);
    }

    /** The end offset, which all partitions share. */
    long endOffset() {
        return endOffset;
    }
}
