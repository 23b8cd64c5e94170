package dev.headrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.DataOutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.JoinGroupRequest;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GroupTest {
    private static final long HOUR_SECONDS = 3600;

    private static StartedNode node;
    private static Admin admin;

    @BeforeAll
    static void start(@TempDir Path directory) {
        node = new StartedNode(directory);
        admin = Admin.create(node.clientConfig());
    }

    @AfterAll
    static void stop() {
        admin.close();
        node.close();
    }

    @Test
    void lagIsTheUnreadRecordsAndTheAgeOfTheOldest() throws Exception {
        node.cli("topic create bills --partitions 3").succeeds();
        produceHoursAgo("bills", 0, 5, 4, 3);
        produceHoursAgo("bills", 1, 9);
        produceHoursAgo("bills", 2, 9, 8, 2);
        commit("billing", "bills", 0, 1);
        commit("billing", "bills", 1, 1);
        commit("billing", "bills", 2, 0);
        admin.deleteRecords(Map.of(new TopicPartition("bills", 2), RecordsToDelete.beforeOffset(2)))
                .all()
                .get();

        JsonNode group = node.cli("group describe billing").json();

        assertThat(group.get("partitions").findValuesAsText("lagRecords")).containsExactly("2", "0", "1");
        assertThat(group.get("partitions").findValues("lagSeconds"))
                .extracting(seconds -> seconds.asLong() / HOUR_SECONDS)
                .containsExactly(4L, 0L, 2L);
        assertThat(group.get("lagRecords").asLong()).isEqualTo(3);
        assertThat(node.cli("group list").succeeds()).containsPattern("billing +Empty +0 +3 +14\\d\\d\\d\n");
    }

    @Test
    void aGroupIsDeletedOnlyOnceItsMembersHaveLeft() {
        node.cli("topic create jobs").succeeds();
        node.cli("topic produce jobs").input("job").succeeds();
        var member = node.cli("topic consume jobs --group workers --follow");
        var exitCode = member.runInBackground();
        await().atMost(StartedNode.PATIENCE).until(() -> member.out().equals("job\n"));

        assertThat(node.cli("group describe workers").succeeds()).contains("is Stable, with 1 member.", "headrace-cli");
        assertThat(node.cli("group delete workers --dry-run").fails(1)).contains("has members");
        member.stop.request();
        assertThat(exitCode.join()).isZero();

        assertThat(node.cli("group delete workers").fails(1)).contains("--yes");
        node.cli("group delete workers --yes --cluster prod").fails(1);
        assertThat(node.cli("group delete workers --dry-run").succeeds()).contains("1 committed offset");
        node.cli("group delete workers --yes").succeeds();
        assertThat(node.cli("group describe workers").fails(1)).contains("no group 'workers'");
    }

    @Test
    void aNameCannotTakeOverTheTerminal() throws Exception {
        String name = "a\n\u001b[2J\u009bb";
        node.cli("topic create odd").succeeds();
        commit(name, "odd", 0, 0);

        assertThat(node.cli("group list").succeeds()).contains("a\\n\\u001b[2J\\u009bb");
        String json = node.cli("group describe --json", name).succeeds();
        assertThat(json).isASCII();
        assertThat(Cli.parse(json).get("group").asText()).isEqualTo(name);
    }

    @Test
    void aGroupThatIsNotOfConsumersIsShownWithoutLag() throws Exception {
        var join = new JoinGroupRequestData()
                .setGroupId("connect-cluster")
                .setProtocolType("connect")
                .setSessionTimeoutMs(300_000)
                .setRebalanceTimeoutMs(300_000);
        join.protocols().add(new JoinGroupRequestData.JoinGroupRequestProtocol().setName("sessioned"));
        short version = 3;
        ByteBuffer request = new JoinGroupRequest(join, version)
                .serializeWithHeader(new RequestHeader(ApiKeys.JOIN_GROUP, version, "worker", 1));
        // This waits until the coordinator has loaded.
        admin.listConsumerGroupOffsets(join.groupId()).all().get();
        int port = Integer.parseInt(node.server.substring(node.server.indexOf(':') + 1));
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            var out = new DataOutputStream(socket.getOutputStream());
            out.writeInt(request.remaining());
            out.write(request.array(), request.arrayOffset(), request.remaining());
            assertThat(socket.getInputStream().read()).isNotNegative();
        }

        assertThat(node.cli("group list").succeeds()).containsPattern("connect-cluster +CompletingRebalance +1 +- +-");
    }

    private static void produceHoursAgo(String topic, int partition, int... ages) throws Exception {
        try (var producer = new KafkaProducer<>(node.clientConfig(), new StringSerializer(), new StringSerializer())) {
            for (int hours : ages) {
                long timeMs =
                        System.currentTimeMillis() - Duration.ofHours(hours).toMillis();
                producer.send(new ProducerRecord<>(topic, partition, timeMs, "k", "v"))
                        .get();
            }
        }
    }

    private static void commit(String group, String topic, int partition, long offset) throws Exception {
        admin.alterConsumerGroupOffsets(
                        group, Map.of(new TopicPartition(topic, partition), new OffsetAndMetadata(offset)))
                .all()
                .get();
    }
}
