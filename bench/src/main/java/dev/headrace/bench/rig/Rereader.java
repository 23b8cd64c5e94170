package dev.headrace.bench.rig;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/** The only member of a group, which reads each partition of a filled topic from its start, over and over. */
public final class Rereader implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(50);

    private final AtomicLong readBytes = new AtomicLong();
    private final CompletableFuture<Void> running;
    private volatile boolean leaving;

    /** Returns once it is reading. */
    public Rereader(Topic topic, String group) {
        running = CompletableFuture.runAsync(() -> read(topic, group), Reader::startDaemon);
        Waits.until("the first record of group " + group, POLL, () -> readBytes() > 0);
    }

    /** Each call of the result gives what it has read since now. */
    public Supplier<Transfer> fromNow() {
        long startNanos = System.nanoTime();
        long before = readBytes();
        return () -> new Transfer(readBytes() - before, System.nanoTime() - startNanos);
    }

    @Override
    public void close() {
        leaving = true;
        running.join();
    }

    private long readBytes() {
        if (running.isDone()) {
            running.join();
        }
        return readBytes.get();
    }

    private void read(Topic topic, String group) {
        Map<String, Object> settings = Map.of(
                "group.id",
                group,
                "group.protocol",
                "consumer",
                "auto.offset.reset",
                "earliest",
                "enable.auto.commit",
                false);
        try (Consumer<byte[], byte[]> consumer = topic.consumer(settings)) {
            Map<TopicPartition, Long> ends = consumer.endOffsets(topic.partitions());
            long[] nextOffsets = new long[ends.size()];
            consumer.subscribe(List.of(topic.name()));
            while (!leaving) {
                ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
                for (ConsumerRecord<byte[], byte[]> record : records) {
                    if (record.offset() != nextOffsets[record.partition()]++) {
                        throw new IllegalStateException("Group " + group + " skipped or repeated a record: " + record);
                    }
                }
                readBytes.addAndGet((long) records.count() * Payloads.SIZE_BYTES);
                for (TopicPartition partition : records.partitions()) {
                    if (Long.valueOf(nextOffsets[partition.partition()]).equals(ends.get(partition))) {
                        nextOffsets[partition.partition()] = 0;
                        consumer.seek(partition, 0);
                    }
                }
            }
        }
    }
}
