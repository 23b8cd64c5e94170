package dev.headrace.systemtests.load;

import static org.awaitility.Awaitility.await;

import dev.headrace.systemtests.harness.Processes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** An idempotent producer for each topic, which retries through every fault and notes each acknowledgement. */
public final class Writers implements AutoCloseable {
    private static final int RECORDS_PER_STEP = 2;
    /** For each partition, so that one without a leader does not hold up the others. */
    private static final int MAX_UNACKNOWLEDGED = 100;

    private static final int PATIENCE_MS = (int) Processes.PATIENCE.toMillis();
    /** Retries soon and for long, so that a short outage is met by many attempts and a long one fails none. */
    public static final Map<String, Object> PERSISTENT = Map.of(
            "linger.ms", 0,
            "delivery.timeout.ms", PATIENCE_MS,
            "max.block.ms", PATIENCE_MS,
            "reconnect.backoff.max.ms", 100,
            "retry.backoff.max.ms", 100);

    private final History history;
    private final int id;
    private final Map<String, Producer<byte[], byte[]>> producers = new HashMap<>();
    private final List<Stream> streams = new ArrayList<>();
    private final Worker worker;

    /** Writes two records to each of the history's partitions, then pauses, and so on. The id marks its records. */
    public Writers(
            Map<String, Object> clientSettings,
            Map<String, Object> overrides,
            History history,
            int id,
            Duration pause) {
        this.history = history;
        this.id = id;
        Map<String, Object> settings = new HashMap<>(overrides);
        settings.putAll(clientSettings);
        settings.put("enable.idempotence", true);
        for (TopicPartition partition : history.partitions()) {
            var bytes = new ByteArraySerializer();
            streams.add(new Stream(
                    partition,
                    producers.computeIfAbsent(
                            partition.topic(), first -> new KafkaProducer<>(settings, bytes, bytes))));
        }
        worker = new Worker("writers-" + id, () -> {
            LockSupport.parkNanos(pause.toNanos());
            streams.forEach(Stream::step);
            return true;
        });
    }

    /** Waits until every partition has acknowledged this many further records. */
    public void awaitAcks(int count) {
        List<Integer> goals =
                streams.stream().map(stream -> stream.answered.get() + count).toList();
        for (int i = 0; i < streams.size(); i++) {
            Stream stream = streams.get(i);
            int goal = goals.get(i);
            await("acks from " + stream.partition)
                    .pollInterval(Duration.ofMillis(5))
                    .atMost(Processes.PATIENCE)
                    .failFast(worker::requireNoFailure)
                    .until(() -> stream.answered.get() >= goal);
        }
        history.anomalies().requireNone();
    }

    /** Stops sending, and checks that every record ever sent is acknowledged. */
    public void finish() {
        worker.close();
        producers.values().forEach(Producer::flush);
        history.anomalies().requireNone();
    }

    @Override
    public void close() {
        worker.requestStop();
        producers.values().forEach(producer -> producer.close(Duration.ZERO));
    }

    /** The records for one partition. The worker sends them and the producer's thread answers. */
    private final class Stream {
        private final TopicPartition partition;
        private final Producer<byte[], byte[]> producer;
        private final AtomicInteger answered = new AtomicInteger();
        private int sent;

        Stream(TopicPartition partition, Producer<byte[], byte[]> producer) {
            this.partition = partition;
            this.producer = producer;
        }

        void step() {
            for (int i = 0; i < RECORDS_PER_STEP && sent - answered.get() < MAX_UNACKNOWLEDGED; i++) {
                int number = sent++;
                var unused = producer.send(Entry.toSend(partition, id, number), (metadata, error) -> {
                    if (error == null) {
                        history.of(partition).acknowledge(new Entry(metadata.offset(), id, number));
                    } else {
                        history.anomalies().add(Anomaly.REQUEST_FAILED, "a send to " + partition + ": " + error);
                    }
                    answered.incrementAndGet();
                });
            }
        }
    }
}
