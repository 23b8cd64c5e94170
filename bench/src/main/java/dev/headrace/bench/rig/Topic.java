package dev.headrace.bench.rig;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** A scratch topic and the load on it. Both brokers get exactly the same client code. */
public final class Topic implements AutoCloseable {
    static final int PARTITIONS = 16;
    private static final Duration POLL = Duration.ofMillis(50);
    /** A deletion adds to the metadata, which may outweigh a topic of very few records. */
    private static final long BOOKKEEPING_BYTES = 64 * 1024;

    private final Subject subject;
    private final String name;
    private final List<TopicPartition> partitions;
    private final Workload workload;
    private final Payloads payloads;
    private int recordCount;

    Topic(Subject subject, String name, int partitionCount, Map<String, String> settings, Workload workload) {
        this.subject = subject;
        this.workload = workload;
        payloads = workload.newPayloads();
        this.name = name;
        partitions = IntStream.range(0, partitionCount)
                .mapToObj(index -> new TopicPartition(name, index))
                .toList();
        short replicas = (short) subject.cluster().nodes().size();
        var topic = new NewTopic(name, partitionCount, replicas).configs(settings);
        Waits.result(subject.admin().createTopics(List.of(topic)).all());
        // Kafka answers before its partitions have leaders, and the producer's retries would be timed.
        Waits.until("the leaders of " + name, POLL, this::hasLeaders);
    }

    public String name() {
        return name;
    }

    List<TopicPartition> partitions() {
        return partitions;
    }

    /** How many records have been sent. */
    int recordCount() {
        return recordCount;
    }

    /** Sends until either limit is reached. Timed from the first send to the last acknowledgement. */
    public Transfer produce(Duration time, long maxBytes) {
        return produce(time, maxBytes, false);
    }

    /** The same, with each record sent to the next partition, as records with many different keys are spread. */
    Transfer produceInTurn(Duration time, long maxBytes) {
        return produce(time, maxBytes, true);
    }

    private Transfer produce(Duration time, long maxBytes, boolean inTurn) {
        try (var senders = new Senders(subject, workload)) {
            senders.learnLeaders(name);
            long limitNanos = time.toNanos();
            long sentBytes = 0;
            long startNanos = System.nanoTime();
            do {
                sendNext(inTurn ? Integer.valueOf(recordCount % partitions.size()) : null, senders);
                sentBytes += payloads.sizeBytes();
            } while (sentBytes < maxBytes && System.nanoTime() - startNanos < limitNanos);
            senders.awaitAcks();
            return new Transfer(sentBytes, System.nanoTime() - startNanos);
        }
    }

    /** Sends a record to every partition, or every second one and so on, and does not wait for the acks. */
    void sendToEvery(int stride, Senders senders) {
        for (int partition = 0; partition < partitions.size(); partition += stride) {
            sendNext(partition, senders);
        }
    }

    private void sendNext(@Nullable Integer partition, Senders senders) {
        int number = recordCount;
        senders.send(number, new ProducerRecord<>(name, partition, null, nextValue()));
    }

    /** Reads everything from the start and checks each record. Timed from the first poll to the last record. */
    public Transfer readBack() {
        long storedCount = storedCount();
        if (storedCount != recordCount) {
            throw new IllegalStateException(
                    subject.contender() + " acknowledged " + recordCount + " records and holds " + storedCount);
        }
        ReadCheck check = newCheck();
        return readAll(record -> check.accept(record.partition(), record.offset(), record.value()));
    }

    /** Reads as many records as were sent. The check must refuse one that comes twice. */
    Transfer readAll(java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> check) {
        try (var consumer = consumerAtStart()) {
            long startNanos = System.nanoTime();
            int missingCount = recordCount;
            while (missingCount > 0) {
                ConsumerRecords<byte[], byte[]> records = consumer.poll(Waits.LIMIT);
                if (records.isEmpty()) {
                    throw new IllegalStateException(
                            subject.contender() + " did not return " + missingCount + " records");
                }
                records.forEach(check);
                missingCount -= records.count();
            }
            return new Transfer((long) recordCount * payloads.sizeBytes(), System.nanoTime() - startNanos);
        }
    }

    /** Seconds from subscribing as the first member of a new group to the first record, which is checked. */
    public double secondsToFirstRecord(String group) {
        try (var consumer = consumer(Map.of("group.id", group, "auto.offset.reset", "earliest"))) {
            long startNanos = System.nanoTime();
            consumer.subscribe(List.of(name));
            ConsumerRecords<byte[], byte[]> records = consumer.poll(Waits.LIMIT);
            long nanos = System.nanoTime() - startNanos;
            if (records.isEmpty()) {
                throw new IllegalStateException(subject.contender() + " gave the group " + group + " no record");
            }
            ReadCheck check = newCheck();
            records.forEach(record -> check.accept(record.partition(), record.offset(), record.value()));
            return nanos / 1e9;
        }
    }

    /** Deletes the topic and waits for its files to go, so that the benchmark's use of the disk stays bounded. */
    @Override
    public void close() {
        long[] before = subject.storedBytes();
        long halfBytes = (long) recordCount * payloads.randomBytes() / 2;
        Waits.result(subject.admin().deleteTopics(List.of(name)).all());
        Waits.until(subject.contender() + " to remove " + name, POLL, () -> {
            long[] now = subject.storedBytes();
            return IntStream.range(0, now.length)
                    .allMatch(node -> now[node] <= before[node] - halfBytes + BOOKKEEPING_BYTES);
        });
    }

    /** Deals records to the partitions in turn, so that none is empty. */
    void fillEvenly(int count) {
        try (var producer = producer()) {
            while (recordCount < count) {
                int partition = recordCount % partitions.size();
                var unused = producer.send(new ProducerRecord<>(name, partition, null, nextValue()));
            }
        }
        requireStored(count);
    }

    /** Fails unless the topic holds this many records, which its caller has sent. */
    void requireStored(int count) {
        recordCount = count;
        if (storedCount() != count) {
            throw new IllegalStateException(subject.contender() + " did not store " + count + " records");
        }
    }

    /** Fails unless {@link #fillEvenly} put this record where it was read. Any thread may call it after that. */
    void checkDealt(ConsumerRecord<byte[], byte[]> record) {
        if (payloads.numberOf(record.value()) != record.offset() * partitions.size() + record.partition()) {
            throw new IllegalStateException(subject.contender() + " returned a wrong record: " + record);
        }
    }

    /** The value of the next record, which the caller must send, and at once. */
    byte[] nextValue() {
        return payloads.numbered(recordCount++);
    }

    /** A producer that already knows the topic's leaders. */
    Producer<byte[], byte[]> producer() {
        var bytes = new ByteArraySerializer();
        var producer = new KafkaProducer<>(subject.clientSettings(), bytes, bytes);
        producer.partitionsFor(name);
        return producer;
    }

    /** A consumer of every partition, in no group, that already knows where they start. */
    Consumer<byte[], byte[]> consumerAtStart() {
        Consumer<byte[], byte[]> consumer = consumer(Map.of());
        consumer.assign(partitions);
        consumer.seekToBeginning(partitions);
        partitions.forEach(consumer::position);
        return consumer;
    }

    Consumer<byte[], byte[]> consumer(Map<String, Object> extraSettings) {
        Map<String, Object> settings = new HashMap<>(subject.clientSettings());
        settings.putAll(extraSettings);
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    TopicDescription describe() {
        return Objects.requireNonNull(
                Waits.result(subject.admin().describeTopics(List.of(name)).allTopicNames())
                        .get(name));
    }

    private ReadCheck newCheck() {
        return new ReadCheck(payloads, recordCount, partitions.size(), workload.producers());
    }

    private boolean hasLeaders() {
        try {
            // Unlike listOffsets, this does not log an error for a topic that is still unknown.
            describe();
            return storedCount() == 0;
        } catch (CompletionException e) {
            if (e.getCause() instanceof RetriableException) {
                return false;
            }
            throw e;
        }
    }

    private long storedCount() {
        Map<TopicPartition, OffsetSpec> ends =
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest()));
        return Waits.result(subject.admin().listOffsets(ends).all()).values().stream()
                .mapToLong(ListOffsetsResultInfo::offset)
                .sum();
    }
}
