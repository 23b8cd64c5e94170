package dev.headrace.cli.topic;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.TimeoutException;

/** The poll loop of {@code topic consume}. A group commits a record only after it has left this process. */
final class Reading implements ConsumerRebalanceListener {
    @FunctionalInterface
    interface Printer {
        void print(ConsumerRecord<byte[], byte[]> record);
    }

    private static final Duration POLL = Duration.ofMillis(100);

    /** Joining may have to wait out a dead member's session, which is 45 s by default. */
    private static final Duration JOIN_WAIT = Duration.ofSeconds(60);

    /** A write to a reader that has stalled cannot be interrupted. */
    private static final Duration STOP_WAIT = Duration.ofSeconds(5);

    private final Consumer<byte[], byte[]> consumer;
    private final Terminal terminal;
    private final Printer printer;
    private final Future<?> stop;
    private final Map<TopicPartition, OffsetAndMetadata> uncommitted = new HashMap<>();
    private long remaining;
    private boolean inGroup;
    private boolean joining;

    Reading(Consumer<byte[], byte[]> consumer, Terminal terminal, Printer printer, long maxRecords) {
        this.consumer = consumer;
        this.terminal = terminal;
        this.printer = printer;
        this.remaining = maxRecords;
        this.stop = terminal.stopRequest().listen();
        terminal.stopRequest().enforce(STOP_WAIT, () -> Failure.EXIT_FAILED);
    }

    void joinGroup(String topic) {
        inGroup = true;
        joining = true;
        consumer.subscribe(List.of(topic), this);
    }

    void follow() {
        while (remaining > 0 && !stop.isDone()) {
            print(consumer.poll(POLL), Map.of(), Long.MAX_VALUE);
        }
        commit();
    }

    /** Fails if the cluster gives nothing for the whole timeout, so that a short result is never taken for all. */
    void readUpTo(Map<TopicPartition, Long> endOffsets, Duration timeout) {
        long progressNanos = System.nanoTime();
        while (remaining > 0 && (joining || !reached(endOffsets))) {
            if (stop.isDone()) {
                commit();
                throw Failure.of("Stopped before the end.");
            }
            ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
            print(records, endOffsets, 0);
            if (!records.nextOffsets().isEmpty()) {
                progressNanos = System.nanoTime();
            }
            Duration limit = inGroup ? JOIN_WAIT.plus(timeout) : timeout;
            if (System.nanoTime() - progressNanos > limit.toNanos()) {
                throw new TimeoutException("No records for " + limit);
            }
        }
        commit();
    }

    private boolean reached(Map<TopicPartition, Long> endOffsets) {
        List<TopicPartition> finished = consumer.assignment().stream()
                .filter(partition -> consumer.position(partition) >= endOffsets.getOrDefault(partition, 0L))
                .toList();
        consumer.pause(finished);
        return finished.size() == consumer.assignment().size();
    }

    private void print(ConsumerRecords<byte[], byte[]> records, Map<TopicPartition, Long> endOffsets, long otherwise) {
        var printed = new HashMap<TopicPartition, OffsetAndMetadata>();
        for (TopicPartition partition : records.partitions()) {
            long endOffset = endOffsets.getOrDefault(partition, otherwise);
            for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
                if (remaining > 0 && record.offset() < endOffset) {
                    printer.print(record);
                    remaining--;
                    printed.put(partition, new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), ""));
                }
            }
        }
        terminal.flush();
        if (inGroup) {
            uncommitted.putAll(printed);
            try {
                commit();
            } catch (RebalanceInProgressException e) {
                // The next poll finishes the rebalance. What could not be committed is then read again.
                joining = true;
            }
        }
    }

    private void commit() {
        if (!uncommitted.isEmpty()) {
            consumer.commitSync(uncommitted);
            uncommitted.clear();
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        joining = false;
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        joining = true;
        uncommitted.keySet().removeAll(partitions);
    }
}
