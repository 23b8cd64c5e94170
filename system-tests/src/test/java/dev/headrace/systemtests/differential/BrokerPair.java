package dev.headrace.systemtests.differential;

import static org.apache.kafka.common.protocol.ApiKeys.METADATA;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.KafkaBroker;
import dev.headrace.systemtests.harness.Processes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** The two brokers that the whole suite shares. */
final class BrokerPair implements AutoCloseable {
    /** Puts a second Kafka in Headrace's place, to show that a new scenario gives the same replies every time. */
    static final boolean KAFKA_TWICE = Boolean.getBoolean("differential.kafkaTwice");

    /** Scenarios mostly wait, for a sync or a rebalance. */
    private static final int SCENARIOS_AT_ONCE = 8;

    private static final int OFFSETS_PARTITIONS = 3;

    /** These only save time. */
    private static final Map<String, String> SETTINGS = Map.of(
            "offsets.topic.num.partitions",
            Integer.toString(OFFSETS_PARTITIONS),
            "transaction.state.log.num.partitions",
            "1",
            "group.initial.rebalance.delay.ms",
            "0");

    private final Broker kafkaBroker = newKafka();
    private final Broker headraceBroker =
            KAFKA_TWICE ? newKafka() : new HeadraceBroker(SETTINGS, HeadraceBroker.TEST_JVM);
    private Side kafka;
    private Side headrace;

    /** It assigns within the heartbeat that changes a group, or its replies would depend on timing. */
    private static Broker newKafka() {
        var kafka = new KafkaBroker(SETTINGS, Processes.LIGHT_JVM);
        kafka.set("group.consumer.assignment.interval.ms", "0");
        kafka.set("group.consumer.assignor.offload.enable", "false");
        kafka.set("transaction.abort.timed.out.transaction.cleanup.interval.ms", "200");
        return kafka;
    }

    void start() {
        headraceBroker.launch();
        kafkaBroker.launch();
        headrace = ready(headraceBroker);
        kafka = ready(kafkaBroker);
    }

    /** Waits also for what Kafka sets up on first use: the coordinators and a block of producer ids. */
    private static Side ready(Broker broker) {
        broker.awaitReady();
        Side side = Side.of(broker);
        try (var s = new Script(side, "start", List.of(METADATA), 0)) {
            s.await(GroupAdminScenarios.findCoordinator(s, "any"), Reply::succeeded);
            // Consecutive one-letter names hash to consecutive partitions.
            IntStream.range(0, OFFSETS_PARTITIONS)
                    .mapToObj(i -> Character.toString('a' + i))
                    .forEach(group ->
                            s.await(OffsetScenarios.fetchOffsets(s, group, s.offsetsTopic(), 0), Reply::succeeded));
            s.newProducerId();
            s.await(TransactionScenarios.findCoordinator(s, "any"), Reply::succeeded);
            Transactor.started(s, "any");
        }
        return side;
    }

    Side kafka() {
        return kafka;
    }

    Side headrace() {
        return headrace;
    }

    List<Comparison.Result> play(List<Comparison> comparisons) {
        var results = new ArrayList<Comparison.Result>();
        ExecutorService players = Executors.newFixedThreadPool(SCENARIOS_AT_ONCE);
        try {
            List<CompletableFuture<Comparison.Result>> running = comparisons.stream()
                    .filter(comparison -> !comparison.alone())
                    .map(comparison -> CompletableFuture.supplyAsync(() -> comparison.play(kafka, headrace), players))
                    .toList();
            running.forEach(result -> results.add(result.join()));
        } finally {
            players.shutdownNow();
        }
        comparisons.stream().filter(Comparison::alone).forEach(alone -> results.add(alone.play(kafka, headrace)));
        return results;
    }

    @Override
    public void close() {
        try {
            headraceBroker.close();
        } finally {
            kafkaBroker.close();
        }
    }
}
