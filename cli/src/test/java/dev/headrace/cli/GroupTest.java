package dev.headrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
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
        assertThat(node.cli("group list").succeeds())
                .containsPattern("billing +Empty +0 +3 +14\\d\\d\\d +classic +- +-\n");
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
    void aSeekIsShownFirstAskedAboutAndAudited() throws Exception {
        node.cli("topic create trips").succeeds();
        produceHoursAgo("trips", 0, 5, 3, 1);

        assertThat(node.cli("group seek late --to earliest --yes").fails(1)).contains("Name a topic");
        assertThat(node.cli("group seek late --to soon --topic trips").fails(2)).contains("--to takes");
        assertThat(node.cli("group seek late --to 4h --topic trips").fails(1))
                .contains("the new group 'late'", "--yes");
        assertThat(node.cli("group seek late --to 4h --topic trips --dry-run").succeeds())
                .containsPattern("trips +0 +- +1\n");
        node.cli("group seek late --to 4h --topic trips --yes --cluster prod").fails(1);
        node.cli("group describe late").fails(1);

        assertThat(seek("late --topic trips --to 2h")).isEqualTo(2);
        assertThat(seek("late --to latest")).isEqualTo(3);
        assertThat(seek("late --to 1")).isEqualTo(1);
        assertThat(seek("late --to 99")).as("clamped").isEqualTo(3);
        assertThat(seek("late --to earliest")).isZero();
        assertThat(seek("late --to 2999-01-01T00:00Z")).isEqualTo(3);
        assertThat(node.cli("audit list --action group.seek --target late --result done")
                        .succeeds())
                .contains("to=earliest topics=trips")
                .hasLineCount(1 + 6);
    }

    @Test
    void aPauseAndAPolicyCanPrecedeTheirGroupAndOnlyThePolicyOutlivesIt() throws Exception {
        node.cli("topic create mail").succeeds();
        assertThat(node.cli("group pause post --topic male").fails(1)).contains("male");
        assertThat(node.cli("group pause post --topic mail").succeeds()).contains("is now paused on mail");
        assertThat(node.cli("group policy post --topics mail,parcels --min-members 2")
                        .succeeds())
                .contains("only mail, parcels");
        node.cli("group policy post --topics no/such").fails(1);
        assertThat(node.cli("group list").succeeds())
                .containsPattern("post +- +0 +- +- +- +mail +topics=mail,parcels;min-members=2\n");

        node.cli("group pause post").succeeds();
        assertThat(node.cli("group resume post --topic mail").fails(1)).contains("The whole of group");
        node.cli("group resume post --dry-run").succeeds();
        commit("post", "mail", 0, 0);
        assertThat(node.cli("group describe post").succeeds())
                .contains("kind is classic", "It is paused.", "2 members");

        node.cli("group delete post --yes").succeeds();
        assertThat(node.cli("group describe post").succeeds())
                .contains("does not exist yet", "only mail")
                .doesNotContain("paused");
        node.cli("group policy post --any-topic").succeeds();
        assertThat(node.cli("group policy post").succeeds()).contains("any topic", "2 members");
        node.cli("group policy post --min-members 1").succeeds();
        node.cli("group describe post").fails(1);
        assertThat(node.cli("audit list --target post --result done").succeeds())
                .contains("group.pause", "group.policy", "group.delete", "it was deleted");
    }

    @Test
    void lagIsCountedInATopicThatTakesNoReads() throws Exception {
        node.cli("topic create sealed").succeeds();
        produceHoursAgo("sealed", 0, 1);
        commit("kept-out", "sealed", 0, 0);
        node.cli("topic alter sealed --set accept.reads=false").succeeds();

        JsonNode group = node.cli("group describe kept-out").json();

        assertThat(group.get("lagRecords").asLong()).isEqualTo(1);
        assertThat(group.get("lagSeconds").isNull()).isTrue();
    }

    private static long seek(String arguments) {
        node.cli("group seek " + arguments + " --yes").succeeds();
        return node.cli("group describe late")
                .json()
                .findValue("committedOffset")
                .asLong();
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

    @Test
    void lagInAViewLeavesOutTheTailThatMatchesNothing() throws Exception {
        node.cli("topic create visits --partitions 3").succeeds();
        node.cli("view create known --source visits --where", "key == 'known'").succeeds();
        try (var producer = new KafkaProducer<>(node.clientConfig(), new StringSerializer(), new StringSerializer())) {
            for (int i = 0; i < 3_000; i++) {
                int offset = i / 3;
                var unused = producer.send(
                        new ProducerRecord<>("visits", i % 3, offset == 2 || offset == 9 ? "known" : "other", "v"));
            }
        }
        commit("greeter", "known", 0, 10);
        commit("greeter", "known", 1, 3);
        commit("greeter", "known", 2, 1_000);

        JsonNode partitions = node.cli("group describe greeter").json().get("partitions");

        assertThat(partitions)
                .extracting(partition -> partition.get("lagRecords").asLong())
                .containsExactly(0L, 7L, 0L);
        assertThat(partitions)
                .extracting(partition -> partition.get("endOffset").asLong())
                .containsOnly(1_000L);
    }

    @Test
    void lagOfAClaimedGroupWithTagsEndsAtItsLastMatch() throws Exception {
        node.cli("topic create parcels").succeeds();
        try (var producer = new KafkaProducer<>(node.clientConfig(), new StringSerializer(), new StringSerializer())) {
            for (int offset = 0; offset < 100; offset++) {
                var record = new ProducerRecord<>("parcels", "k", "v");
                record.headers().add("tag", (offset == 2 || offset == 9 ? "de" : "us").getBytes(UTF_8));
                var unused = producer.send(record);
            }
        }
        // This waits until the coordinator has loaded.
        admin.listConsumerGroupOffsets("couriers").all().get();
        node.put("/api/v1/groups/couriers/members/a", """
                {"topics": [{"name": "parcels", "tags": ["de"]}], "sessionTimeoutMs": 120000}""");
        node.put("/api/v1/groups/couriers/claims/parcels/0", """
                {"member": "a", "offset": 3}""");

        assertThat(node.cli("group describe couriers").json().get("partitions"))
                .singleElement()
                .satisfies(partition -> {
                    assertThat(partition.get("topic").asText()).isEqualTo("parcels");
                    assertThat(partition.get("lagRecords").asLong()).isEqualTo(7);
                });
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
