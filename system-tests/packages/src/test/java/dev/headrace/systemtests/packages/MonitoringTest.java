package dev.headrace.systemtests.packages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.LoopbackCertificate;
import dev.headrace.systemtests.harness.Processes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

@Tag("packages")
class MonitoringTest {
    /** In these queries every word with an underscore is a metric, but for Grafana's own variable and a function's name. */
    private static final Pattern METRIC = Pattern.compile("\\b[a-z]+(_[a-z]+)+\\b(?!\\()");

    @Test
    void theDashboardAndTheAlertsAskOnlyForMetricsThatANodeServes() throws Exception {
        Path files = Checkout.root().resolve("dist/monitoring");
        var json = new ObjectMapper();
        JsonNode alerts = json.valueToTree(new Yaml().load(Files.readString(files.resolve("alerts.yaml"))));
        Set<String> asked = Stream.of(
                        json.readTree(files.resolve("dashboard.json").toFile()), alerts)
                .flatMap(file -> file.findValuesAsText("expr").stream())
                .flatMap(query -> METRIC.matcher(query).results())
                .map(MatchResult::group)
                .collect(Collectors.toSet());
        assertThat(asked).contains("headrace_group_lag_seconds", "process_cpu_usage", "headrace_storage_failed");

        // Some series appear only with a certificate, an error or a committed offset.
        try (var certificate = new LoopbackCertificate();
                var node = new HeadraceBroker(Map.of(), HeadraceBroker.TEST_JVM)) {
            node.addOptions("--listener", "name=tls,port=0");
            certificate.brokerSettings().forEach((name, value) -> node.set("listener.name.tls." + name, value));
            node.restart();
            try (var admin = Admin.create(Map.of("bootstrap.servers", node.bootstrap()))) {
                admin.createTopics(List.of(new NewTopic("orders", 1, (short) 1)))
                        .all()
                        .get();
                var unused = admin.deleteTopics(List.of("missing"));
                admin.alterConsumerGroupOffsets(
                                "billing", Map.of(new TopicPartition("orders", 0), new OffsetAndMetadata(0)))
                        .all()
                        .get();
            }

            await().atMost(Processes.PATIENCE)
                    .untilAsserted(() -> assertThat(
                                    node.get("/metrics").body().lines().map(line -> line.split("[{ ]", 2)[0]))
                            .containsAll(asked));
        }
    }
}
