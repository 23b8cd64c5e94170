package dev.headrace.bench.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * A topic of JSON records, of which every hundredth in each partition is wanted. On Headrace they are read through a view;
 * on Kafka the reader picks them out.
 */
public final class TaggedTopic implements AutoCloseable {
    private static final int ONE_IN = 100;
    private static final byte[] WANTED_TAG = "t0".getBytes(UTF_8);
    private static final Duration POLL = Duration.ofMillis(50);
    private static final JsonFactory JSON = new JsonFactory();

    /** Two ways to ask for the same records. */
    public enum Filter {
        TAG("view.tags", "t0"),
        EXPRESSION("view.where", "value.amount > 100");

        private final String config;
        private final String value;

        Filter(String config, String value) {
            this.config = config;
            this.value = value;
        }

        private boolean matches(ConsumerRecord<byte[], byte[]> record) {
            return this == TAG
                    ? Arrays.equals(record.headers().lastHeader("tag").value(), WANTED_TAG)
                    : amountIn(record.value()) > 100;
        }
    }

    /** One reader's way through the whole topic. */
    public record Pass(Throughput covered, double receivedMb) {}

    private final Subject subject;
    private final Topic topic;
    private final int recordsPerPartition;
    private final String text;
    private double receivedMb;

    /** The views come after the records, so their index is built from the segments. */
    public TaggedTopic(Subject subject, long sizeBytes) {
        this.subject = subject;
        this.topic = subject.createTopic(Map.of());
        this.recordsPerPartition = (int) (sizeBytes / Payloads.SIZE_BYTES / Topic.PARTITIONS);
        byte[] noise = new byte[Payloads.SIZE_BYTES];
        new Random(1).nextBytes(noise);
        this.text = Base64.getEncoder().encodeToString(noise);
        fill();
        if (hasViews()) {
            Waits.result(subject.admin()
                    .createTopics(Arrays.stream(Filter.values()).map(this::view).toList())
                    .all());
        }
    }

    private boolean hasViews() {
        return subject.contender() == Contender.HEADRACE;
    }

    private NewTopic view(Filter filter) {
        var configs = Map.of("view.source", topic.name(), filter.config, filter.value);
        return new NewTopic(viewName(filter), Optional.empty(), Optional.empty()).configs(configs);
    }

    private String viewName(Filter filter) {
        return topic.name() + "-" + filter;
    }

    private void fill() {
        try (var producer = topic.producer()) {
            for (int offset = 0; offset < recordsPerPartition; offset++) {
                for (int partition = 0; partition < Topic.PARTITIONS; partition++) {
                    var record =
                            new ProducerRecord<byte[], byte[]>(topic.name(), partition, null, value(partition, offset));
                    record.headers().add("tag", ("t" + offset % ONE_IN).getBytes(UTF_8));
                    var unused = producer.send(record);
                }
            }
        }
        topic.requireStored(recordsPerPartition * Topic.PARTITIONS);
    }

    private byte[] value(int partition, long offset) {
        long amount = offset % ONE_IN == 0 ? 500 : offset % ONE_IN;
        String head = "{\"id\":\"" + partition + "-" + offset + "\",\"amount\":" + amount + ",\"text\":\"";
        return (head + text.substring(0, Payloads.SIZE_BYTES - head.length() - 2) + "\"}").getBytes(UTF_8);
    }

    /** Stops at the field, which a view cannot, since it has to know that the whole value is JSON. */
    private static long amountIn(byte[] value) {
        try (JsonParser parser = JSON.createParser(value)) {
            while (parser.nextToken() != null) {
                if ("amount".equals(parser.currentName())) {
                    return parser.nextLongValue(0);
                }
            }
            return 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Pass measure(Rig rig, Filter filter) {
        Throughput throughput = rig.measure(subject, () -> read(filter));
        return new Pass(throughput, receivedMb);
    }

    /** Checks each wanted record. Timed from the first poll until the reader is at the end of every partition. */
    public Transfer read(Filter filter) {
        String name = hasViews() ? viewName(filter) : topic.name();
        Predicate<ConsumerRecord<byte[], byte[]>> wanted = hasViews() ? record -> true : filter::matches;
        List<TopicPartition> partitions = IntStream.range(0, Topic.PARTITIONS)
                .mapToObj(index -> new TopicPartition(name, index))
                .toList();
        long[] nextWanted = new long[Topic.PARTITIONS];
        try (var consumer = topic.consumer(Map.of())) {
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            partitions.forEach(consumer::position);
            long startNanos = System.nanoTime();
            while (Arrays.stream(nextWanted).anyMatch(offset -> offset < recordsPerPartition)
                    || partitions.stream().anyMatch(partition -> consumer.position(partition) < recordsPerPartition)) {
                if (System.nanoTime() - startNanos > Waits.LIMIT.toNanos()) {
                    throw new IllegalStateException(subject.contender() + " did not return all of " + name);
                }
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                    if (wanted.test(record)) {
                        check(record, nextWanted[record.partition()]);
                        nextWanted[record.partition()] += ONE_IN;
                    }
                }
            }
            long nanos = System.nanoTime() - startNanos;
            receivedMb = receivedBytes(consumer) / 1e6;
            return new Transfer((long) recordsPerPartition * Topic.PARTITIONS * Payloads.SIZE_BYTES, nanos);
        }
    }

    private void check(ConsumerRecord<byte[], byte[]> record, long expectedOffset) {
        if (record.offset() != expectedOffset
                || !Arrays.equals(record.value(), value(record.partition(), expectedOffset))) {
            throw new IllegalStateException(subject.contender() + " returned a wrong record: " + record);
        }
    }

    /** All that came over its connections, metadata included. */
    private static double receivedBytes(Consumer<?, ?> consumer) {
        return consumer.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("incoming-byte-total")
                        && metric.metricName().group().equals("consumer-metrics"))
                .mapToDouble(metric -> (Double) metric.metricValue())
                .findAny()
                .orElseThrow();
    }

    @Override
    public void close() {
        if (hasViews()) {
            Waits.result(subject.admin()
                    .deleteTopics(
                            Arrays.stream(Filter.values()).map(this::viewName).toList())
                    .all());
        }
        topic.close();
    }
}
