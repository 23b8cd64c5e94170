package dev.headrace.server.quota;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headrace.server.TestCluster;
import dev.headrace.server.TestNode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaAlteration.Op;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The stock Java clients against a real node. */
class QuotaClientsTest {
    private static final int RATE = 50_000;

    private static TestNode node;

    @BeforeAll
    static void start(@TempDir Path directory) {
        node = TestNode.start(directory);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    private static ClientQuotaEntity client(String id) {
        return new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, id));
    }

    private static void alter(ClientQuotaEntity entity, Op... ops) throws Exception {
        try (Admin admin = node.admin()) {
            admin.alterClientQuotas(List.of(new ClientQuotaAlteration(entity, List.of(ops))))
                    .all()
                    .get();
        }
    }

    private static Map<ClientQuotaEntity, Map<String, Double>> described() throws Exception {
        try (Admin admin = node.admin()) {
            return admin.describeClientQuotas(ClientQuotaFilter.all())
                    .entities()
                    .get();
        }
    }

    private static double metric(Map<MetricName, ? extends Metric> metrics, String name) {
        return metrics.entrySet().stream()
                .filter(entry -> entry.getKey().name().equals(name))
                .mapToDouble(entry -> (Double) entry.getValue().metricValue())
                .findFirst()
                .orElseThrow();
    }

    @Test
    void clientsOverTheirQuotasAreToldToWaitAndLoseNothingAlsoAfterARestart() throws Exception {
        node.createTopic("events", 1, Map.of());
        alter(client("slow"), new Op("producer_byte_rate", (double) RATE), new Op("consumer_byte_rate", (double) RATE));
        node.restart();
        // The first overdraws the account however slow this machine is.
        List<String> values = IntStream.range(0, 20)
                .mapToObj(i -> i + "x".repeat(i == 0 ? 2 * RATE : 1_000))
                .toList();

        try (var producer = node.producer(Map.of("client.id", "slow"))) {
            List<Future<?>> acks = new ArrayList<>();
            values.forEach(value -> acks.add(producer.send(new ProducerRecord<>("events", value))));
            for (Future<?> ack : acks) {
                ack.get();
            }
            // A wait may be over by the time of the ack, so the producer need not have heard of it.
            assertThat(metric(producer.metrics(), "record-retry-total")).isZero();
        }

        for (String id : List.of("slow", "free")) {
            try (var consumer = node.consumer(Map.of("client.id", id))) {
                consumer.assign(List.of(new TopicPartition("events", 0)));
                consumer.seek(new TopicPartition("events", 0), 0);
                List<String> read = new ArrayList<>();
                await().atMost(TestCluster.PATIENCE).pollInSameThread().until(() -> {
                    consumer.poll(Duration.ofMillis(100)).forEach(record -> read.add(record.value()));
                    return read.size() >= values.size();
                });
                assertThat(read).isEqualTo(values);
                assertThat(metric(consumer.metrics(), "fetch-throttle-time-max") > 0)
                        .isEqualTo(id.equals("slow"));
            }
        }

        var scrape = HttpRequest.newBuilder(URI.create("http://" + node.bootstrap() + "/metrics"));
        assertThat(HttpClient.newHttpClient()
                        .send(scrape.build(), HttpResponse.BodyHandlers.ofString())
                        .body())
                .containsPattern("headrace_quota_throttles_total\\{direction=\"produce\"} [1-9]")
                .containsPattern("headrace_quota_throttles_total\\{direction=\"fetch\"} [1-9]");
    }

    @Test
    void whatWouldNotBeEnforcedIsRefusedWithAllElseForItsEntity() throws Exception {
        for (String key : List.of("request_percentage", "controller_mutation_rate", "misspelt")) {
            assertThatThrownBy(() -> alter(client("c"), new Op("producer_byte_rate", 5.0), new Op(key, 5.0)))
                    .hasCauseInstanceOf(InvalidRequestException.class)
                    .hasMessageContaining("'" + key + "' is not enforced");
        }
        var address = new ClientQuotaEntity(Map.of(ClientQuotaEntity.IP, "127.0.0.1"));
        assertThatThrownBy(() -> alter(address, new Op("connection_creation_rate", 5.0)))
                .hasMessageContaining("not by 'ip'");
        for (double rate : new double[] {0, -1, 1.5, Double.NaN, Double.POSITIVE_INFINITY}) {
            assertThatThrownBy(() -> alter(client("c"), new Op("consumer_byte_rate", rate)))
                    .hasMessageContaining("a whole number of bytes per second");
        }

        assertThat(described()).doesNotContainKeys(client("c"), address);
    }
}
