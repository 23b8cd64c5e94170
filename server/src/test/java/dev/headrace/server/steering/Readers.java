package dev.headrace.server.steering;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.server.TestCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.awaitility.core.ThrowingRunnable;

/** Stock consumers that commit by themselves, all polled by the test's thread, and what they have read. */
final class Readers implements AutoCloseable {
    final List<KafkaConsumer<String, String>> all = new ArrayList<>();
    final List<String> values = new ArrayList<>();

    private final Function<Map<String, ?>, KafkaConsumer<String, String>> factory;

    Readers(Function<Map<String, ?>, KafkaConsumer<String, String>> factory) {
        this.factory = factory;
    }

    KafkaConsumer<String, String> join(String group, Map<String, String> settings, String... topics) {
        var config = new HashMap<>(Map.of("group.id", group, "fetch.max.wait.ms", "20", "retry.backoff.ms", "20"));
        if (!settings.containsKey("group.protocol")) {
            config.put("heartbeat.interval.ms", "50");
        }
        config.putAll(settings);
        KafkaConsumer<String, String> consumer = factory.apply(config);
        all.add(consumer);
        consumer.subscribe(List.of(topics));
        return consumer;
    }

    void poll() {
        all.forEach(consumer -> consumer.poll(Duration.ofMillis(5)).forEach(record -> values.add(record.value())));
    }

    void pollUntil(ThrowingRunnable assertion) {
        await().atMost(TestCluster.PATIENCE)
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .untilAsserted(() -> {
                    poll();
                    assertion.run();
                });
    }

    void awaitShares(Integer... sizes) {
        pollUntil(() -> assertThat(all).map(each -> each.assignment().size()).containsExactlyInAnyOrder(sizes));
    }

    /** Enough for any record that the leaders would give them by now to have arrived. */
    void awaitFetches() {
        for (KafkaConsumer<String, String> consumer : all) {
            double before = metric(consumer, "fetch-total");
            pollUntil(() -> assertThat(metric(consumer, "fetch-total")).isGreaterThan(before + 6));
        }
    }

    /** Returns once each has lost its membership to the action, and has joined again. */
    void awaitRejoinAfter(Runnable action) {
        List<Integer> before =
                all.stream().map(each -> each.groupMetadata().generationId()).toList();
        action.run();
        int latest = before.stream().max(Integer::compare).orElseThrow();
        pollUntil(() -> assertThat(all).allMatch(each -> each.groupMetadata().generationId() > latest));
    }

    private static double metric(KafkaConsumer<?, ?> consumer, String name) {
        return consumer.metrics().entrySet().stream()
                .filter(metric -> metric.getKey().name().equals(name))
                .mapToDouble(metric -> (Double) metric.getValue().metricValue())
                .sum();
    }

    @Override
    public void close() {
        all.forEach(KafkaConsumer::close);
        all.clear();
    }
}
