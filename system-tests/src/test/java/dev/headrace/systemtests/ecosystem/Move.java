package dev.headrace.systemtests.ecosystem;

import static dev.headrace.systemtests.ecosystem.Endpoint.PARTITIONS;
import static dev.headrace.systemtests.ecosystem.Endpoint.resultOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/** One run of the recipe, under writes and failing nodes, and the checks of what arrives. */
final class Move {
    static final String ORDERS = "orders";
    static final String CUSTOMERS = "customers";
    static final List<String> TOPICS = List.of(ORDERS, CUSTOMERS);

    private static final String UP_TO_DATE = "billing";
    private static final String LAGGING = "audit";
    static final List<String> GROUPS = List.of(UP_TO_DATE, LAGGING);

    private static final int WAVE = 30;

    /** A topic in both clusters. */
    private record Mirrored(Tail original, Tail copy) {}

    private final Site site;
    private final Endpoint from;
    private final Endpoint to;
    private final ConnectWorker worker;

    Move(Site site, Endpoint from, Endpoint to, ConnectWorker worker) {
        this.site = site;
        this.from = from;
        this.to = to;
        this.worker = worker;
    }

    /** Once the copying has begun, it gives {@link #ORDERS} the new {@code max.message.bytes}, which has to follow. */
    void carryOut(Recipe recipe, String maxMessageBytes) {
        Tail originalOrders = from.tail(ORDERS, READ_COMMITTED);
        sendWave();
        GROUPS.forEach(group -> commit(group, originalOrders.endOffsets()));
        worker.awaitReady();
        recipe.calls().forEach(call -> worker.put(call.path(), call.body()));
        var orders = new Mirrored(originalOrders, to.tail(ORDERS, READ_COMMITTED));
        var customers = new Mirrored(from.tail(CUSTOMERS, READ_COMMITTED), to.tail(CUSTOMERS, READ_COMMITTED));
        set(from, ORDERS, "max.message.bytes", maxMessageBytes);

        site.killEachNodeDuring(to, () -> {
            sendWave();
            for (Mirrored topic : List.of(orders, customers)) {
                topic.copy().readAtLeast(topic.original().readToEnd().size());
            }
        });

        commit(UP_TO_DATE, originalOrders.endOffsets());
        eventually("Connect shows that it has copied all", () -> assertCopiedUpTo(originalOrders.endOffsets()));
        for (Mirrored topic : List.of(orders, customers)) {
            assertThat(contents(topic.copy().readToEnd()))
                    .isEqualTo(contents(topic.original().records()));
        }
        eventually("the groups' offsets arrive", () -> assertGroupsResume(orders));
        eventually(
                "the changed setting arrives",
                () -> assertThat(settingsOf(to, ORDERS)).containsEntry("max.message.bytes", maxMessageBytes));
        assertThat(resultOf(to.admin().listTopics().names()))
                .filteredOn(name -> !name.endsWith(".internal"))
                .containsExactlyInAnyOrderElementsOf(TOPICS);
        // A task is unassigned during a rebalance, but one that has failed stays so.
        eventually(
                "every connector and task runs",
                () -> assertThat(worker.get("/connectors?expand=status").findValuesAsText("state"))
                        .hasSizeGreaterThanOrEqualTo(4)
                        .containsOnly("RUNNING"));
    }

    private void sendWave() {
        List<ProducerRecord<String, String>> wave = new ArrayList<>();
        for (int i = 0; i < WAVE; i++) {
            String key = UUID.randomUUID().toString();
            var order = new ProducerRecord<>(ORDERS, i % PARTITIONS, i == 0 ? null : key, "order " + key);
            order.headers().add("trace", key.getBytes(UTF_8)).add("empty", null);
            wave.add(order);
            wave.add(new ProducerRecord<>(CUSTOMERS, i % PARTITIONS, key, i == 0 ? null : "customer"));
        }
        from.send(wave);
    }

    private void commit(String group, Map<TopicPartition, Long> offsets) {
        var committed = offsets.entrySet().stream()
                .collect(toMap(Map.Entry::getKey, entry -> new OffsetAndMetadata(entry.getValue())));
        resultOf(from.admin().alterConsumerGroupOffsets(group, committed).all());
    }

    private void assertCopiedUpTo(Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Long> next = new HashMap<>();
        for (JsonNode copied : worker.get("/connectors/records/offsets").get("offsets")) {
            var partition = new TopicPartition(
                    copied.at("/partition/topic").asText(),
                    copied.at("/partition/partition").asInt());
            next.put(partition, copied.at("/offset/offset").asLong() + 1);
        }
        assertThat(next).containsAllEntriesOf(ends);
    }

    /** A group that had read everything reads nothing again, and one that had not skips nothing. */
    private void assertGroupsResume(Mirrored orders) {
        assertThat(unread(to, UP_TO_DATE, orders.copy())).isEmpty();
        Map<Integer, List<String>> unread = unread(to, LAGGING, orders.copy());
        assertThat(unread(from, LAGGING, orders.original()))
                .hasSize(PARTITIONS)
                .allSatisfy((partition, records) ->
                        assertThat(unread.get(partition)).containsAll(records));
    }

    private static Map<Integer, List<String>> unread(Endpoint cluster, String group, Tail topic) {
        Map<TopicPartition, Long> offsets = cluster.committed(group);
        assertThat(offsets).as("the offsets of %s", group).hasSize(PARTITIONS);
        return contents(topic.records().stream()
                .filter(record -> record.offset() >= offsets.get(new TopicPartition(ORDERS, record.partition())))
                .toList());
    }

    /** All but the offsets, by partition. */
    private static Map<Integer, List<String>> contents(List<ConsumerRecord<String, String>> records) {
        return records.stream().collect(groupingBy(ConsumerRecord::partition, mapping(Move::describe, toList())));
    }

    private static String describe(ConsumerRecord<String, String> record) {
        return record.timestamp() + " " + record.key() + " " + record.value() + " "
                + List.of(record.headers().toArray());
    }

    private void eventually(String what, Runnable assertion) {
        site.await(what).pollInterval(Duration.ofMillis(500)).untilAsserted(assertion::run);
    }

    /** The topic's own values. */
    static Map<String, String> settingsOf(Endpoint cluster, String topic) {
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return resultOf(cluster.admin().describeConfigs(List.of(resource)).all()).get(resource).entries().stream()
                .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
                .collect(toMap(ConfigEntry::name, ConfigEntry::value, (one, other) -> one, HashMap::new));
    }

    static void set(Endpoint cluster, String topic, String name, String value) {
        var edit = new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET);
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        resultOf(cluster.admin()
                .incrementalAlterConfigs(Map.of(resource, List.of(edit)))
                .all());
    }
}
