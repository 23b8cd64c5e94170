package dev.headrace.cli.group;

import dev.headrace.cli.remote.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/** Finds how old records are by reading them, since the protocol has no look-up from an offset to a time. */
final class RecordAges implements AutoCloseable {
    record Range(long startOffset, long endOffset) {}

    private static final Duration POLL = Duration.ofMillis(100);

    /** Only a first record is wanted. A larger batch still arrives, one partition at a time. */
    private static final int FETCH_BYTES = 64 * 1024;

    private final Connection connection;
    private @Nullable Consumer<byte[], byte[]> consumer;

    RecordAges(Connection connection) {
        this.connection = connection;
    }

    /** 0 for a range without records. Leaves out a partition that did not answer, or whose record has no time. */
    Map<TopicPartition, Long> ofFirstRecordsInSeconds(Map<TopicPartition, Range> ranges) {
        var ages = new HashMap<TopicPartition, Long>();
        var pending = new HashMap<TopicPartition, Range>();
        ranges.forEach((partition, range) -> {
            if (range.startOffset() < range.endOffset()) {
                pending.put(partition, range);
            } else {
                ages.put(partition, 0L);
            }
        });
        if (!pending.isEmpty()) {
            read(pending, ages);
        }
        return ages;
    }

    private void read(Map<TopicPartition, Range> pending, Map<TopicPartition, Long> ages) {
        if (consumer == null) {
            consumer = connection.newConsumer(Map.of(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, FETCH_BYTES));
        }
        Consumer<byte[], byte[]> reader = consumer;
        reader.assign(new ArrayList<>(pending.keySet()));
        reader.resume(pending.keySet());
        pending.forEach((partition, range) -> reader.seek(partition, range.startOffset()));

        long progressNanos = System.nanoTime();
        while (!pending.isEmpty()
                && System.nanoTime() - progressNanos < connection.timeout().toNanos()) {
            ConsumerRecords<byte[], byte[]> records;
            try {
                records = reader.poll(POLL);
            } catch (TopicAuthorizationException e) {
                // As with accept.reads=false. The ages of the other topics can still be told.
                List<TopicPartition> closed = pending.keySet().stream()
                        .filter(partition -> e.unauthorizedTopics().contains(partition.topic()))
                        .toList();
                closed.forEach(pending::remove);
                reader.pause(closed);
                continue;
            }
            for (var next : records.nextOffsets().entrySet()) {
                progressNanos = System.nanoTime();
                TopicPartition partition = next.getKey();
                Range range = pending.get(partition);
                List<ConsumerRecord<byte[], byte[]>> read = records.records(partition);
                // Compaction and transaction markers leave offsets that hold no record.
                if (range == null || (read.isEmpty() && next.getValue().offset() < range.endOffset())) {
                    continue;
                }
                if (read.isEmpty()) {
                    ages.put(partition, 0L);
                } else if (read.get(0).timestamp() >= 0) {
                    ages.put(
                            partition,
                            Math.max(0, System.currentTimeMillis() - read.get(0).timestamp()) / 1000);
                }
                pending.remove(partition);
                reader.pause(List.of(partition));
            }
        }
    }

    @Override
    public void close() {
        if (consumer != null) {
            consumer.close();
        }
    }
}
