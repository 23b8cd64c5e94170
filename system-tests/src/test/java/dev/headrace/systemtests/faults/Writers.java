package dev.headrace.systemtests.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.Processes;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** An idempotent producer for each topic, which retries through every crash and notes each acknowledgement. */
final class Writers implements AutoCloseable {
    static final int PARTITIONS = 2;
    private static final int RECORDS_PER_STEP = 4;
    private static final int MAX_UNACKNOWLEDGED = 600;
    private static final int VALUE_REPEATS = 128;

    /** Which record is at which offset. Records are numbered in the order in which they were sent. */
    record Entry(long offset, int number) {
        /** Fails unless the key and every byte of the value are as they were sent. */
        static Entry of(ConsumerRecord<String, byte[]> record) {
            int number = Integer.parseInt(new String(record.value(), 0, 8, UTF_8));
            assertThat(record.key()).isEqualTo(keyOf(number));
            assertThat(record.value()).isEqualTo(valueOf(number));
            return new Entry(record.offset(), number);
        }

        String key() {
            return keyOf(number);
        }
    }

    private final Map<String, Producer<String, byte[]>> producers = new LinkedHashMap<>();
    private final Map<TopicPartition, Queue<Entry>> acknowledged = new ConcurrentHashMap<>();
    private final Queue<Exception> failures = new ConcurrentLinkedQueue<>();
    private final Semaphore window = new Semaphore(MAX_UNACKNOWLEDGED);
    private final Worker worker;
    private int nextNumber;

    Writers(Broker broker, List<String> topics) {
        int patienceMs = (int) Processes.PATIENCE.toMillis();
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                broker.bootstrap(),
                "enable.idempotence",
                true,
                "linger.ms",
                0,
                "delivery.timeout.ms",
                patienceMs,
                "max.block.ms",
                patienceMs,
                "reconnect.backoff.max.ms",
                100,
                "retry.backoff.max.ms",
                100);
        for (String topic : topics) {
            producers.put(topic, new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer()));
        }
        worker = new Worker("writers", this::step);
    }

    /** Waits until each producer has sent this many more; all but a window's worth are then acknowledged. */
    void awaitSent(int recordCount) {
        worker.awaitSteps(recordCount / RECORDS_PER_STEP);
    }

    /** Stops sending, and checks that every record ever sent is acknowledged. */
    void finish() {
        worker.close();
        producers.values().forEach(Producer::flush);
        assertThat(failures).isEmpty();
        assertThat(acknowledged.values().stream().mapToInt(Queue::size).sum()).isEqualTo(nextNumber * producers.size());
    }

    /** In the order of sending. */
    List<Entry> acknowledged(TopicPartition partition) {
        return acknowledged.get(partition).stream()
                .sorted(Comparator.comparingInt(Entry::number))
                .toList();
    }

    private boolean step() {
        assertThat(failures).isEmpty();
        // A pause bounds the size of the logs on a fast machine.
        LockSupport.parkNanos(1_000_000);
        if (!window.tryAcquire(RECORDS_PER_STEP * producers.size())) {
            return false;
        }
        for (int i = 0; i < RECORDS_PER_STEP; i++) {
            int number = nextNumber++;
            producers.forEach((topic, producer) -> send(producer, topic, number));
        }
        return true;
    }

    private void send(Producer<String, byte[]> producer, String topic, int number) {
        var partition = new TopicPartition(topic, number % PARTITIONS);
        var record = new ProducerRecord<>(topic, partition.partition(), keyOf(number), valueOf(number));
        var unused = producer.send(record, (metadata, error) -> {
            if (error == null) {
                acknowledged
                        .computeIfAbsent(partition, first -> new ConcurrentLinkedQueue<>())
                        .add(new Entry(metadata.offset(), number));
            } else {
                failures.add(error);
            }
            window.release();
        });
    }

    /** A third of the keys occur once, so compaction must keep them; the others keep being overwritten. */
    private static String keyOf(int number) {
        return number % 3 == 0 ? "once-" + number : "often-" + number % 50;
    }

    private static byte[] valueOf(int number) {
        return String.format(Locale.ROOT, "%08d", number).repeat(VALUE_REPEATS).getBytes(UTF_8);
    }

    @Override
    public void close() {
        worker.requestStop();
        producers.values().forEach(producer -> producer.close(Duration.ZERO));
    }
}
