package dev.headrace.server.browse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.headrace.server.ApiCalls;
import dev.headrace.server.TestNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** On one node. The console's tests take the same routes across three. */
class RecordRoutesTest {
    private static final int ORDERS = 600;

    private static TestNode node;
    private static ApiCalls api;

    /** Their times are in no order, and each partition has large compressed batches and small plain ones. */
    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        node = TestNode.start(directory, Map.of("transaction.state.log.num.partitions", "1"));
        api = new ApiCalls(node.port());
        node.createTopic("orders", 3, Map.of());
        var random = new SplittableRandom(7);
        for (int half = 0; half < 2; half++) {
            try (var producer = node.producer(
                    half == 0 ? Map.of("compression.type", "gzip", "linger.ms", 1000) : Map.of("batch.size", 200))) {
                for (int n = half * ORDERS / 2; n < (half + 1) * ORDERS / 2; n++) {
                    var record = new ProducerRecord<>(
                            "orders",
                            random.nextInt(3),
                            System.currentTimeMillis() - random.nextInt(5000),
                            "" + n,
                            "{\"n\": " + n + "}");
                    record.headers().add("tag", (n % 2 == 0 ? "even" : "odd").getBytes(UTF_8));
                    var unused = producer.send(record);
                }
            }
        }
        api.succeed("POST", "/views", "{'name': 'evens', 'source': 'orders', 'tags': ['even']}");
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    private static JsonNode search(String topic, String fields) {
        return api.succeed("POST", "/topics/" + topic + "/records/search", "{" + fields + "}");
    }

    private static List<JsonNode> all(String topic, boolean backward, String more) {
        return steps(topic, backward, more).stream()
                .flatMap(step -> step.get("records").valueStream())
                .toList();
    }

    /** How far one gets depends on the machine, since expressions have a limit in time. */
    private static List<JsonNode> steps(String topic, boolean backward, String more) {
        var steps = new ArrayList<JsonNode>();
        String start = backward ? "'from': 'latest'" : "'from': 'earliest'";
        while (steps.size() < 1000) {
            JsonNode step = search(topic, start + ", 'backward': " + backward + more);
            steps.add(step);
            if (step.get("finished").asBoolean()) {
                return steps;
            }
            start = "'from': 'positions', 'positions': " + step.get("next");
        }
        throw new AssertionError("The search does not end");
    }

    private static List<String> keys(List<JsonNode> records) {
        return records.stream().map(record -> record.at("/key/text").asText()).toList();
    }

    @ParameterizedTest
    @CsvSource({"orders,false,1,1", "orders,true,1,1", "orders,true,50,50", "evens,false,3,6", "evens,true,3,6"})
    void pagesHaveEachMatchOnceInItsPartitionsOrder(String topic, boolean backward, int divisor, int expectedDivisor) {
        String where = "headers.tag != \\\"\\\" && int(value.n) % " + divisor + " == 0";

        List<JsonNode> records = all(topic, backward, ", 'limit': 37, 'where': '" + where + "'");

        assertThat(keys(records))
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, ORDERS)
                        .filter(n -> n % expectedDivisor == 0)
                        .mapToObj(String::valueOf)
                        .toList());
        assertThat(records)
                .allMatch(record -> record.at("/headers/0/name").asText().equals("tag"));
        records.stream()
                .collect(Collectors.groupingBy(record -> record.get("partition")))
                .values()
                .forEach(ofOne -> assertThat(ofOne.stream()
                                .map(record -> record.get("offset").asLong() * (backward ? -1 : 1)))
                        .isSorted());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTextIsFoundInKeysValuesAndHeadersThatAreNotJson(boolean backward) throws Exception {
        String topic = "lines-" + backward;
        node.createTopic(topic, 1, Map.of());
        for (String record : List.of(
                "'key': {'text': 'größe'}",
                "'key': {'text': 'value'}, 'value': {'text': 'die größe 7'}",
                "'key': {'text': 'grö'}, 'value': {'text': 'ße Größe'}",
                "'key': {'text': 'header'}, 'headers': [{'name': 'a'}, {'name': 'b', 'value': {'text': 'größer'}}]",
                "")) {
            api.succeed("POST", "/topics/" + topic + "/records", "{" + record + "}");
        }

        List<JsonNode> found = all(topic, backward, ", 'limit': 1, 'contains': 'größe'");

        assertThat(keys(found)).containsExactlyInAnyOrder("größe", "value", "header");
        assertThat(found.get(backward ? 0 : 2).get("headers")).hasSize(2);
        assertThat(all("evens", backward, ", 'contains': 'odd'")).isEmpty();
        assertThat(keys(all("orders", backward, ", 'contains': ' 59', 'where': 'value.n > 597'")))
                .containsExactlyInAnyOrder("598", "599");
    }

    @Test
    void aViewTellsNothingOfTheRecordsThatItHides() {
        List<JsonNode> steps = steps("evens", false, ", 'where': 'headers.tag == \\\"odd\\\" && value.missing'");

        assertThat(steps)
                .allMatch(step ->
                        step.get("records").isEmpty() && step.get("failed").asInt() == 0);
        assertThat(steps.stream().mapToInt(step -> step.get("searched").asInt()).sum())
                .isEqualTo(ORDERS / 2);
        assertThat(api.refusal("POST", "/topics/evens/records", "")).contains("orders");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void largeRecordsComeAFewAtATimeAndNoneIsPassedOver(boolean backward) throws Exception {
        String topic = "large-" + backward;
        node.createTopic(topic, 2, Map.of());
        try (var producer = node.producer(Map.of("compression.type", "lz4"))) {
            for (int n = 0; n < 14; n++) {
                var unused = producer.send(new ProducerRecord<>(topic, n % 2, "" + n, "é".repeat(400_000)));
            }
        }

        assertThat(search(topic, "'from': 'earliest', 'maxFieldBytes': 1000000")
                        .get("records")
                        .size())
                .isBetween(1, 5);
        assertThat(keys(all(topic, backward, ", 'maxFieldBytes': 1000000")))
                .hasSize(14)
                .doesNotHaveDuplicates();
        assertThat(search(topic, "'from': 'earliest', 'maxFieldBytes': 5").at("/records/0/value"))
                .hasToString("{\"text\":\"éé\",\"base64\":null,\"sizeBytes\":800000,\"cut\":true}");
    }

    @Test
    void openAndAbortedTransactionsAreShownOnlyOnRequest() throws Exception {
        node.createTopic("ledger", 1, Map.of());
        try (var producer = node.producer(Map.of("transactional.id", "ledger"))) {
            producer.initTransactions();
            for (String key : List.of("aborted", "committed", "open")) {
                producer.beginTransaction();
                producer.send(new ProducerRecord<>("ledger", key, "")).get();
                if (key.equals("aborted")) {
                    producer.abortTransaction();
                } else if (key.equals("committed")) {
                    producer.commitTransaction();
                }
            }

            for (boolean backward : List.of(false, true)) {
                assertThat(keys(all("ledger", backward, ""))).containsExactly("committed");
                assertThat(keys(all("ledger", backward, ", 'uncommitted': true")))
                        .containsExactlyInAnyOrder("aborted", "committed", "open");
            }
        }
    }

    @Test
    void aWriteMeetsTheTopicsRules() throws Exception {
        node.createTopic(
                "strict",
                1,
                Map.of("cleanup.policy", "compact", "max.message.bytes", "200", "compression.type", "gzip"));
        String records = "/topics/strict/records";

        assertThat(api.refusal("POST", records, "{'value': {'text': 'a'}}")).contains("INVALID_RECORD", "key");
        assertThat(api.refusal("POST", records, "{'key': {'text': '" + "a".repeat(300) + "'}}"))
                .contains("MESSAGE_TOO_LARGE");
        assertThat(api.refusal("POST", records, "{'key': {'base64': '*'}}"))
                .startsWith("400")
                .contains("Base64");
        assertThat(api.refusal("POST", records, "{'key': {'text': '\\ud800'}}"))
                .startsWith("400")
                .contains("surrogate");
        assertThat(api.refusal("POST", records, "{'key': {}}"))
                .startsWith("400")
                .contains("either");
        assertThat(api.refusal("POST", records, "{'partition': 1}"))
                .startsWith("404")
                .contains("0 to 0");
        assertThat(api.refusal("POST", "/topics/__consumer_offsets/records", ""))
                .contains("internal topic");
        assertThat(api.succeed("POST", records, "{'key': {'base64': 'AP8='}}")
                        .get("offset")
                        .asInt())
                .isZero();
        assertThat(all("strict", false, "")).singleElement().satisfies(record -> {
            assertThat(record.at("/key/base64").asText()).isEqualTo("AP8=");
            assertThat(record.get("value").isNull()).isTrue();
        });

        api.succeed("POST", "/topics/strict/settings", "{'set': {'accept.writes': 'false', 'accept.reads': 'false'}}");
        assertThat(api.refusal("POST", records, "{'key': {'text': 'a'}}")).contains("accept.writes");
        assertThat(api.refusal("POST", records + "/search", "{'from': 'earliest'}"))
                .contains("accept.reads");
    }

    @Test
    void quotasHold() throws Exception {
        node.createTopic("metered", 1, Map.of());
        String record = "{'value': {'text': '" + "a".repeat(900_000) + "'}}";
        setQuotas(1024.0);
        try {
            api.succeed("POST", "/topics/metered/records", record);
            assertThat(api.refusal("POST", "/topics/metered/records", record))
                    .startsWith("429")
                    .contains("quota");
            assertThat(search("metered", "'from': 'earliest', 'maxFieldBytes': 900000")
                            .get("records"))
                    .hasSize(1);
            assertThat(api.refusal("POST", "/topics/metered/records/search", "{'from': 'latest'}"))
                    .startsWith("429");
        } finally {
            setQuotas(null);
        }
    }

    private static void setQuotas(Double rate) throws Exception {
        try (Admin admin = node.admin()) {
            var rates = Stream.of("producer_byte_rate", "consumer_byte_rate")
                    .map(name -> new ClientQuotaAlteration.Op(name, rate))
                    .toList();
            admin.alterClientQuotas(List.of(new ClientQuotaAlteration(
                            new ClientQuotaEntity(Map.of("client-id", RecordApi.CLIENT_ID)), rates)))
                    .all()
                    .get();
        }
    }

    @Test
    void aSearchThatMakesNoSenseIsRefused() {
        String search = "/topics/orders/records/search";

        assertThat(api.refusal("POST", search, "{'from': 'offset'}"))
                .startsWith("400")
                .contains("'offset' must be given");
        assertThat(api.refusal("POST", search, "{'from': 'latest', 'limit': 0}"))
                .startsWith("400")
                .contains("1 to 1000");
        assertThat(api.refusal("POST", search, "{'from': 'latest', 'contains': '" + "a".repeat(257) + "'}"))
                .startsWith("400")
                .contains("up to 256");
        assertThat(api.refusal("POST", search, "{'from': 'latest', 'where': '1 +'}"))
                .startsWith("400")
                .contains("column");
        assertThat(api.refusal("POST", search, "{'from': 'positions', 'positions': [{'partition': -1, 'offset': 0}]}"))
                .startsWith("404");
        assertThat(api.refusal("POST", "/topics/none/records/search", "{'from': 'latest'}"))
                .startsWith("404");
    }

    @Test
    void dryRunsOfTopicsAndUsersChangeNothing() {
        api.succeed("PUT", "/users/ada", "{'password': 'sesame'}");
        List<String> reads = List.of("/topics/orders/settings", "/users");
        List<JsonNode> before =
                reads.stream().map(path -> api.succeed("GET", path, "")).toList();

        api.succeed("POST", "/topics", "{'name': 'tried', 'dryRun': true}");
        api.succeed("POST", "/topics/orders/settings", "{'set': {'retention.ms': '1'}, 'dryRun': true}");
        api.succeed("POST", "/topics/orders/partitions", "{'total': 9, 'dryRun': true}");
        api.succeed("DELETE", "/topics/evens?dryRun", "");
        api.succeed("PUT", "/users/bob", "{'password': 'sesame', 'dryRun': true}");
        api.succeed("DELETE", "/users/ada?dryRun", "");

        assertThat(reads.stream().map(path -> api.succeed("GET", path, ""))).isEqualTo(before);
        assertThat(api.succeed("GET", "/topics/evens", "").get("partitions")).hasSize(3);
        assertThat(api.refusal("GET", "/topics/tried", "")).startsWith("404");
        assertThat(api.refusal("DELETE", "/topics/orders", "")).contains("evens");
        assertThat(api.refusal("DELETE", "/topics/evens?cluster=other", "")).contains("WRONG_CLUSTER");
        assertThat(api.refusal("POST", "/topics/orders/settings", "{'unset': ['retension.ms']}"))
                .contains("did you mean");
        assertThat(api.refusal("PUT", "/users/a:b", "{'password': 'sesame'}")).contains("without ':'");
    }
}
