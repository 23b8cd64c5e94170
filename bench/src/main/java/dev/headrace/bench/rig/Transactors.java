package dev.headrace.bench.rig;

import dev.headrace.bench.report.Table;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Transactional producers on a topic of their own, each of which begins a transaction as soon as its last commits. */
public final class Transactors implements AutoCloseable {
    private static final int RECORDS_EACH = 2;

    private final Subject subject;
    private final Topic topic;
    private final List<Transactor> all;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** The outcome of one timed run. */
    public record Rate(double perSecond, double cpuMicrosEach) {
        @Override
        public String toString() {
            return Table.number(perSecond) + " transactions/s, " + Table.number(cpuMicrosEach) + " CPU us each";
        }
    }

    public Transactors(Subject subject, int count) {
        this.subject = subject;
        topic = subject.createTopic(Map.of());
        all = IntStream.range(0, count).mapToObj(Transactor::new).toList();
    }

    /** Timed until the last commit returns. */
    public Rate run(int producers, Duration time) {
        double cpuBefore = subject.cpuSeconds();
        long startNanos = System.nanoTime();
        List<CompletableFuture<Integer>> runs = all.subList(0, producers).stream()
                .map(each -> CompletableFuture.supplyAsync(() -> each.runUntil(startNanos + time.toNanos()), threads))
                .toList();
        int count = runs.stream().mapToInt(CompletableFuture::join).sum();
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        return new Rate(count / seconds, (subject.cpuSeconds() - cpuBefore) * 1e6 / count);
    }

    /** Fails unless a {@code read_committed} consumer gets each record of every run once, and intact. */
    public void readBack() {
        List<TopicPartition> partitions = IntStream.range(0, Topic.PARTITIONS)
                .mapToObj(index -> new TopicPartition(topic.name(), index))
                .toList();
        try (var consumer = topic.consumer(Map.of("isolation.level", "read_committed"))) {
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            int missing = all.stream().mapToInt(each -> each.sent).sum();
            while (missing > 0) {
                ConsumerRecords<byte[], byte[]> records = consumer.poll(Waits.LIMIT);
                if (records.isEmpty() && records.nextOffsets().isEmpty()) {
                    throw new IllegalStateException(subject.contender() + " did not return " + missing + " records");
                }
                records.forEach(record -> all.get(record.key()[0]).check(record));
                missing -= records.count();
            }
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        all.forEach(each -> each.producer.close(Duration.ZERO));
        Waits.result(subject.admin().deleteTopics(List.of(topic.name())).all());
    }

    /** One thread has it at a time. */
    private final class Transactor {
        private final byte[] key;
        private final Producer<byte[], byte[]> producer;
        private final Payloads payloads = new Payloads();
        private final BitSet read = new BitSet();
        private int sent;

        Transactor(int index) {
            key = new byte[] {(byte) index};
            Map<String, Object> settings = new HashMap<>(subject.clientSettings());
            settings.put("transactional.id", topic.name() + "-" + index);
            producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
            producer.initTransactions();
            producer.partitionsFor(topic.name());
        }

        int runUntil(long deadlineNanos) {
            int count = 0;
            do {
                producer.beginTransaction();
                for (int i = 0; i < RECORDS_EACH; i++) {
                    int partition = (key[0] * RECORDS_EACH + sent) % Topic.PARTITIONS;
                    // A send that fails also fails the commit.
                    var unused = producer.send(
                            new ProducerRecord<>(topic.name(), partition, key, payloads.numbered(sent++)));
                }
                producer.commitTransaction();
                count++;
            } while (System.nanoTime() - deadlineNanos < 0);
            return count;
        }

        void check(ConsumerRecord<byte[], byte[]> record) {
            int number = payloads.numberOf(record.value());
            if (number < 0 || number >= sent || read.get(number)) {
                throw new IllegalStateException(subject.contender() + " returned a wrong record: " + record);
            }
            read.set(number);
        }
    }
}
