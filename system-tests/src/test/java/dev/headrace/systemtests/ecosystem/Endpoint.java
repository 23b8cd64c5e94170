package dev.headrace.systemtests.ecosystem;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.core.ConditionFactory;

/** The test's own clients of one cluster. One thread at a time uses them. */
final class Endpoint implements AutoCloseable {
    static final int PARTITIONS = 3;

    private final String bootstrap;
    private final Function<String, ConditionFactory> await;
    private final Admin admin;
    private final KafkaProducer<String, String> producer;
    private final List<Tail> tails = new ArrayList<>();

    Endpoint(String bootstrap, Function<String, ConditionFactory> await) {
        this.bootstrap = bootstrap;
        this.await = await;
        admin = Admin.create(Map.of("bootstrap.servers", bootstrap));
        producer = producer(Map.of());
    }

    String bootstrap() {
        return bootstrap;
    }

    Admin admin() {
        return admin;
    }

    /** The caller closes it. */
    KafkaProducer<String, String> producer(Map<String, Object> settings) {
        var all = new HashMap<>(settings);
        all.put("bootstrap.servers", bootstrap);
        return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
    }

    void createTopics(String... names) {
        for (String name : names) {
            createTopic(name, Map.of());
        }
    }

    void createTopic(String name, Map<String, String> settings) {
        var topic = new NewTopic(name, PARTITIONS, (short) -1).configs(settings);
        resultOf(admin.createTopics(List.of(topic)).all());
    }

    /** Returns once all are acknowledged. */
    void send(List<ProducerRecord<String, String>> records) {
        records.stream().map(producer::send).toList().forEach(Endpoint::resultOf);
    }

    /** Waits for the topic to exist. */
    Tail tail(String topic, IsolationLevel isolation) {
        var tail = new Tail(bootstrap, topic, isolation, await);
        tails.add(tail);
        return tail;
    }

    Map<TopicPartition, Long> committed(String group) {
        return resultOf(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()).entrySet().stream()
                .collect(toMap(Map.Entry::getKey, entry -> entry.getValue().offset()));
    }

    /** The leaders of the partitions that are part of a transaction which its producer has yet to end. */
    List<Node> leadersInOpenTransactions() {
        var ongoing = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
        List<String> ids = resultOf(admin.listTransactions(ongoing).all()).stream()
                .map(TransactionListing::transactionalId)
                .toList();
        return resultOf(admin.describeTransactions(ids).all()).values().stream()
                .filter(transaction -> transaction.state() == TransactionState.ONGOING)
                .flatMap(transaction -> transaction.topicPartitions().stream())
                .collect(groupingBy(TopicPartition::topic, mapping(TopicPartition::partition, toSet())))
                .entrySet()
                .stream()
                .flatMap(topic -> partitionsOf(topic.getKey()).stream()
                        .filter(partition -> topic.getValue().contains(partition.partition())))
                .map(TopicPartitionInfo::leader)
                .filter(Objects::nonNull)
                .toList();
    }

    List<TopicPartitionInfo> partitionsOf(String topic) {
        return resultOf(admin.describeTopics(List.of(topic)).allTopicNames())
                .get(topic)
                .partitions();
    }

    static <T> T resultOf(Future<T> future) {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw new IllegalStateException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        tails.forEach(Tail::close);
        producer.close(Duration.ZERO);
        admin.close(Duration.ZERO);
    }
}
