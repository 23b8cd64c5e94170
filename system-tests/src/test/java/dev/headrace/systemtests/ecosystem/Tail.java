package dev.headrace.systemtests.ecosystem;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.awaitility.core.ConditionFactory;

/** Follows a topic from its start, and keeps all that it has been given. One thread at a time uses it. */
final class Tail implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(200);

    private final String topic;
    private final Function<String, ConditionFactory> await;
    private final KafkaConsumer<String, String> consumer;
    private final List<ConsumerRecord<String, String>> records = new ArrayList<>();

    Tail(String bootstrap, String topic, IsolationLevel isolation, Function<String, ConditionFactory> await) {
        this.topic = topic;
        this.await = await;
        consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers", bootstrap,
                        "isolation.level", isolation.toString(),
                        "allow.auto.create.topics", "false",
                        "auto.offset.reset", "none",
                        "fetch.max.wait.ms", "100"),
                new StringDeserializer(),
                new StringDeserializer());
        consumer.assign(await
                .apply(topic + " exists")
                .pollInterval(POLL)
                .until(() -> consumer.partitionsFor(topic), found -> !found.isEmpty())
                .stream()
                .map(partition -> new TopicPartition(topic, partition.partition()))
                .toList());
        consumer.assignment().forEach(partition -> consumer.seek(partition, 0));
    }

    /** In the order of their arrival. */
    List<ConsumerRecord<String, String>> records() {
        return records;
    }

    void readUntil(String what, BooleanSupplier condition) {
        await.apply(what).pollInterval(Duration.ofMillis(1)).until(() -> {
            if (!condition.getAsBoolean()) {
                consumer.poll(POLL).forEach(records::add);
            }
            return condition.getAsBoolean();
        });
    }

    void readAtLeast(int count) {
        readUntil(topic + " has " + count + " records", () -> records.size() >= count);
    }

    /** Reads as far as its isolation level allows now, and returns {@link #records}. */
    List<ConsumerRecord<String, String>> readToEnd() {
        Map<TopicPartition, Long> ends = endOffsets();
        readUntil(
                topic + " is read up to " + ends,
                () -> ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue()));
        return records;
    }

    Map<TopicPartition, Long> endOffsets() {
        return consumer.endOffsets(consumer.assignment());
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
