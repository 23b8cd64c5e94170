package dev.headrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlowTest {
    private static StartedNode node;

    @BeforeAll
    static void start(@TempDir Path directory) {
        node = new StartedNode(directory);
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void aRuleIsMadeSwitchedAndDeletedAndEachStepIsAudited() {
        String set = "flow set nightly --user ada --topic events --between 22:00-06:00 --zone europe/berlin"
                + " --limit 10MB/s --pause 200ms --priority low --lag-over 15m --lag-over";
        String text = "user=User:ada;topic=events lag-over=1.5GiB;lag-over=15m;between=22:00-06:00;zone=Europe/Berlin"
                + " limit=10MB/s;pause=200ms;priority=low";
        assertThat(node.cli(set, "1.5 GiB", "--dry-run").succeeds()).startsWith("Would make");
        assertThat(node.cli(set, "1.5 GiB").succeeds()).isEqualTo("Made flow rule 'nightly': " + text + ".\n");
        assertThat(node.cli("flow disable nightly").succeeds()).contains("is now disabled");
        assertThat(lines("flow list")).contains("nightly disabled " + text + " 0 - - -");
        assertThat(node.cli("flow set nightly --user ada --idle-pause 5s").succeeds())
                .contains("Replaced", "idle-pause=5s;idle-after=3", "It is disabled");
        assertThat(node.cli("flow enable nightly").succeeds()).contains("is now enabled");

        assertThat(node.cli("flow delete nightly").fails(1)).contains("Add --yes");
        assertThat(node.cli("flow delete nightly --yes --cluster other").fails(1))
                .contains("not 'other'");
        assertThat(node.cli("flow delete nightly --yes").succeeds()).startsWith("Deleted");
        assertThat(node.cli("flow enable nightly").fails(1)).contains("There is no flow rule 'nightly'");
        assertThat(node.cli("audit list").succeeds())
                .contains("flow.set", "flow.disable", "flow.enable", "flow.delete", "bytesPerSecond=10000000");
    }

    @Test
    void nonsenseIsRefusedWithWhatWouldDo() {
        assertThat(node.cli("flow set bad --limit 10MB").fails(2)).contains("such as 10MB/s");
        assertThat(node.cli("flow set bad --limit 1MB/s --lag-over 15").fails(2))
                .contains("a size or a time");
        assertThat(node.cli("flow set bad --group a").fails(2)).contains("--exempt");
        assertThat(node.cli("flow set bad --group a --user b --exempt").fails(2))
                .contains("only one of");
        assertThat(node.cli("flow set bad --exempt --between 1:00-2:00").fails(2))
                .contains("--zone");
        assertThat(node.cli("flow set bad --exempt --between 1:00-2:00 --zone Mars")
                        .fails(1))
                .contains("no time zone 'Mars'");
        assertThat(node.cli("flow set bad --limit 0B/s").fails(1)).contains("pause it");
        assertThat(node.cli("flow list").succeeds()).doesNotContain("bad");
    }

    @Test
    void aRealGroupIsHeldBackFromItsFirstFetchWhileAnotherReadsOnAndIsFreedWithoutARebalance() {
        node.cli("topic create orders --partitions 1").succeeds();
        for (int batch = 0; batch < 5; batch++) {
            node.cli("topic produce orders").input("x".repeat(1_000) + "\n").succeeds();
        }
        node.cli("flow set slow --group backfill --lag-over 2kB --limit 1B/s").succeeds();

        try (var limited = member("backfill", "one", "orders");
                var free = member("live", "two", "orders")) {
            pollUntil(() -> position(free) == 5 && position(limited) > 0, limited, free);
            int generation = limited.groupMetadata().generationId();
            pollUntil(
                    () -> heldBack().get("waitingRecords").asLong() == 4
                            && heldBack().get("delayedMs").asLong() > 100,
                    limited,
                    free);

            assertThat(position(limited)).isEqualTo(1);
            assertThat(lines("flow list"))
                    .anyMatch(line -> line.startsWith("slow in-force group=backfill lag-over=2kB limit=1B/s 1 4 "));
            assertThat(lines("group describe backfill"))
                    .contains("Flow rules that cover it: slow.")
                    .anyMatch(line -> line.startsWith("orders 0 slow 4 "));
            assertThat(node.cli("group describe live").succeeds()).doesNotContain("Flow");

            try (var twin = member("twin", "one", "orders")) {
                pollUntil(() -> position(twin) == 5 && position(limited) == 5, limited, twin);
                assertThat(node.cli("group describe backfill").succeeds())
                        .contains("cannot be told from group 'twin', so the looser rule applies");
            }
            assertThat(limited.groupMetadata().generationId()).isEqualTo(generation);
        }
        node.cli("flow delete slow --yes").succeeds();
    }

    @Test
    void aRuleOnATopicCoversItsViewsUnlessOneNamesTheView() {
        node.cli("topic create sales --partitions 1").succeeds();
        for (int batch = 0; batch < 3; batch++) {
            node.cli("topic produce sales").input("x".repeat(1_000) + "\n").succeeds();
        }
        node.cli("flow set source --group report --topic sales --limit 1B/s").succeeds();
        node.cli("view create all-sales --source sales --where", "partition == 0")
                .succeeds();

        try (var reader = member("report", "three", "all-sales")) {
            pollUntil(
                    () -> lines("group describe report").stream()
                            .anyMatch(line -> line.startsWith("all-sales 0 source 2 ")),
                    reader);
            assertThat(position(reader)).isEqualTo(1);

            node.cli("flow set view --group report --topic all-sales --exempt").succeeds();

            pollUntil(() -> position(reader) == 3, reader);
        }
        node.cli("flow delete source --yes").succeeds();
        node.cli("flow delete view --yes").succeeds();
    }

    private static JsonNode heldBack() {
        return node.cli("flow list").json().get("rules").get(0).get("heldBack");
    }

    private static List<String> lines(String command) {
        return node.cli(command)
                .succeeds()
                .lines()
                .map(line -> line.replaceAll(" +", " "))
                .toList();
    }

    private static KafkaConsumer<String, String> member(String group, String clientId, String topic) {
        var config = new HashMap<>(node.clientConfig());
        config.putAll(Map.of(
                "group.id", group,
                "client.id", clientId,
                "group.protocol", "consumer",
                "auto.offset.reset", "earliest",
                "fetch.max.wait.ms", "50",
                "metric.reporters", ""));
        var consumer = new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer());
        consumer.subscribe(List.of(topic));
        return consumer;
    }

    private static long position(KafkaConsumer<?, ?> consumer) {
        return consumer.assignment().stream()
                .mapToLong(consumer::position)
                .findAny()
                .orElse(-1);
    }

    private static void pollUntil(BooleanSupplier condition, KafkaConsumer<?, ?>... consumers) {
        await().atMost(Duration.ofMinutes(1))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .until(() -> {
                    for (KafkaConsumer<?, ?> consumer : consumers) {
                        consumer.poll(Duration.ofMillis(20));
                    }
                    return condition.getAsBoolean();
                });
    }
}
