package dev.headrace.systemtests.load;

import dev.headrace.systemtests.harness.Processes;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A member of a group that stays through faults, notes what it reads, and commits after every poll. */
public final class Reader implements AutoCloseable {
    public static final String GROUP = "readers";
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration PAUSE = Duration.ofMillis(50);

    private final GroupHistory group;
    private final Consumer<byte[], byte[]> consumer;
    private final AtomicInteger assignments = new AtomicInteger();
    private final Worker worker;
    private volatile int generation = -1;

    /** A member of the history's classic group. */
    public Reader(Map<String, Object> clientSettings, History history) {
        this(clientSettings, history.group(), Map.of("heartbeat.interval.ms", 500));
    }

    /** A member of a group whose partitions the broker assigns. */
    public static Reader serverAssigned(Map<String, Object> clientSettings, GroupHistory group) {
        return new Reader(clientSettings, group, Map.of("group.protocol", "consumer"));
    }

    private Reader(Map<String, Object> clientSettings, GroupHistory group, Map<String, Object> ofProtocol) {
        this.group = group;
        Map<String, Object> settings = new HashMap<>(clientSettings);
        settings.putAll(ofProtocol);
        settings.put("group.id", group.name());
        settings.put("enable.auto.commit", false);
        settings.put("auto.offset.reset", "earliest");
        settings.put("default.api.timeout.ms", (int) Processes.PATIENCE.toMillis());
        settings.put("reconnect.backoff.max.ms", 100);
        settings.put("retry.backoff.max.ms", 100);
        consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.subscribe(group.topics(), new Listener());
        worker = new Worker("reader", this::pollAndCommit);
    }

    public void awaitCommits(int count) {
        worker.awaitSteps(count);
    }

    public void requireNoFailure() {
        worker.requireNoFailure();
    }

    /** For a run that has failed, where {@link #close} might wait long for the cluster. */
    public void requestStop() {
        worker.requestStop();
    }

    /** How many rebalances this member has been through. */
    public int assignments() {
        return assignments.get();
    }

    /** The generation of the latest of them, or -1. */
    public int generation() {
        return generation;
    }

    private boolean pollAndCommit() {
        Processes.sleep(PAUSE);
        ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
        for (TopicPartition partition : records.partitions()) {
            records.records(partition).forEach(record -> group.read(partition, Entry.of(record)));
        }
        if (records.isEmpty()) {
            return false;
        }
        try {
            consumer.commitSync(records.nextOffsets());
        } catch (RebalanceInProgressException | CommitFailedException fenced) {
            return false;
        }
        records.nextOffsets().forEach((partition, next) -> group.commit(partition, next.offset()));
        return true;
    }

    @Override
    public void close() {
        try {
            worker.close();
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ofSeconds(5)));
        }
    }

    private final class Listener implements ConsumerRebalanceListener {
        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            generation = consumer.groupMetadata().generationId();
            assignments.incrementAndGet();
            Map<TopicPartition, Long> floors = group.floors(partitions);
            Map<TopicPartition, OffsetAndMetadata> answers = consumer.committed(Set.copyOf(partitions));
            group.checkCommitted(floors, answers);
        }
    }
}
