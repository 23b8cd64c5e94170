package dev.headrace.server.groups;

import static dev.headrace.server.TestCluster.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.server.TestCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Three nodes. The one partition of the offsets topic has one leader, so two of every three calls are passed on. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClaimedRoutesTest {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final String MEMBER = "{'topics': [{'name': 'orders'}], 'sessionTimeoutMs': 600000}";
    private static final List<Integer> RUNNING = new ArrayList<>(List.of(1, 2, 3));

    private static TestCluster cluster;
    private static Admin admin;
    private static int calls;

    private record Answer(int status, JsonNode body) {
        JsonNode ok() {
            assertThat(status).as("%s", body).isEqualTo(200);
            return body;
        }

        JsonNode refused(int expected, String code) {
            assertThat(status + " " + body.path("code").asText()).as("%s", body).isEqualTo(expected + " " + code);
            return body;
        }
    }

    /** Each node leads one partition of "orders", which holds the offsets 2 to 9. */
    @BeforeAll
    static void start(@TempDir Path root) throws Exception {
        cluster = TestCluster.start(root, 3, TestCluster.heldStill(Map.of("offsets.topic.num.partitions", "1")));
        admin = cluster.admin();
        var orders = new NewTopic("orders", Map.of(0, List.of(1), 1, List.of(2), 2, List.of(3)));
        admin.createTopics(List.of(orders, new NewTopic("news", 1, (short) 3)))
                .all()
                .get();
        try (var producer = cluster.producer(Map.of())) {
            for (int i = 0; i < 30; i++) {
                var unused = producer.send(new ProducerRecord<>("orders", i % 3, null, "r"));
            }
        }
        admin.deleteRecords(IntStream.range(0, 3)
                        .boxed()
                        .collect(Collectors.toMap(
                                i -> new TopicPartition("orders", i), i -> RecordsToDelete.beforeOffset(2))))
                .all()
                .get();
        await().atMost(PATIENCE).until(() -> offsetsPartition().isr().size() == 3);
    }

    @AfterAll
    static void stop() {
        admin.close();
        cluster.close();
    }

    @Test
    void anyNodeServesAGroupFromItsFirstMemberToItsDeletion() throws Exception {
        call("PUT", "life/members/a%2Fb+%C3%A9", MEMBER).ok();
        call("PUT", "life/members/b", MEMBER).ok();
        long token = call("PUT", "life/claims/orders/0", "{'member': 'a/b+é'}")
                .ok()
                .get("token")
                .asLong();
        assertThat(call("PUT", "life/claims/orders/1", "{'member': 'b', 'offset': 0}")
                        .ok()
                        .get("offset")
                        .asLong())
                .isEqualTo(2);
        assertThat(call("PUT", "life/claims/orders/2", "{'member': 'b', 'offset': 99}")
                        .ok()
                        .get("offset")
                        .asLong())
                .isEqualTo(10);
        call("POST", "life/claims/orders/0/commit", "{'member': 'a/b+é', 'token': " + token + ", 'offset': 7}")
                .ok();

        for (int node : RUNNING) {
            JsonNode refusal = send(node, "PUT", "life/claims/orders/0", "{'member': 'b'}")
                    .join()
                    .refused(409, "ALREADY_CLAIMED");
            assertThat(refusal.get("holder").asText()).isEqualTo("a/b+é");
            JsonNode partitions =
                    send(node, "GET", "life/partitions", "").join().ok().get("partitions");
            assertThat(partitions.findValuesAsText("holder")).containsExactly("a/b+é", "b", "b");
            assertThat(partitions.findValuesAsText("committedOffset")).containsExactly("7", "2", "10");
            assertThat(partitions.findValuesAsText("endOffset")).containsExactly("10", "10", "10");
        }
        assertKafkasToolsSee("life");

        String release = "life/claims/orders/0?member=a%2Fb%2B%C3%A9&token=" + token;
        call("DELETE", release, "").ok();
        call("DELETE", release, "").refused(409, "STALE_TOKEN");
        call("DELETE", "life/members/a%2Fb+%C3%A9", "").ok();
        call("DELETE", "life/members/b", "").ok();
        call("POST", "life/members/b/heartbeat", "").refused(404, "UNKNOWN_MEMBER_ID");
        admin.deleteConsumerGroups(List.of("life")).all().get();
        call("GET", "life/partitions", "").refused(404, "GROUP_ID_NOT_FOUND");
    }

    private static void assertKafkasToolsSee(String groupId) throws Exception {
        var first = new TopicPartition("orders", 0);
        assertThat(admin.listGroups(ListGroupsOptions.forConsumerGroups()).all().get())
                .extracting(GroupListing::groupId)
                .contains(groupId);
        ConsumerGroupDescription described =
                admin.describeConsumerGroups(List.of(groupId)).all().get().get(groupId);
        assertThat(described.partitionAssignor()).isEqualTo("claimed");
        assertThat(described.members())
                .extracting(
                        MemberDescription::clientId,
                        MemberDescription::host,
                        member -> member.assignment().topicPartitions().size())
                .containsExactly(tuple("a/b+é", "/127.0.0.1", 1), tuple("b", "/127.0.0.1", 2));
        assertThatThrownBy(() -> admin.alterConsumerGroupOffsets(groupId, Map.of(first, new OffsetAndMetadata(3)))
                        .all()
                        .get())
                .hasCauseInstanceOf(UnknownMemberIdException.class);
        assertThat(admin.listConsumerGroupOffsets(groupId)
                        .partitionsToOffsetAndMetadata()
                        .get())
                .containsEntry(first, new OffsetAndMetadata(7));
        assertThatThrownBy(
                        () -> admin.deleteConsumerGroups(List.of(groupId)).all().get())
                .hasCauseInstanceOf(GroupNotEmptyException.class);
    }

    @Test
    void wrongRequestsAreToldWhatIsWrong() {
        String labels = "{'topics': [{'name': 'orders', 'labels': ['x']}]}";
        assertThat(call("PUT", "wrong/members/a", labels)
                        .refused(400, "INVALID_REQUEST")
                        .get("field")
                        .asText())
                .isEqualTo("topics[0].labels");
        String slot = "{'topics': [{'name': 'orders'}], 'slots': 2, 'slot': 2}";
        assertThat(call("PUT", "wrong/members/a", slot)
                        .refused(400, "INVALID_REQUEST")
                        .get("field")
                        .asText())
                .isEqualTo("slot");
        call("PUT", "wrong/members/a", "{'topics': [{'name': 'orders'}], 'sessionTimeoutMs': 1}")
                .refused(400, "INVALID_SESSION_TIMEOUT");
        call("PUT", "wrong/members/a", "{'topics': [{'name': 'nothing'}]}").refused(404, "UNKNOWN_TOPIC_OR_PARTITION");
        call("PUT", "wrong/claims/orders/-1", "{'member': 'a'}").refused(400, "INVALID_REQUEST");
        call("PUT", "wrong/claims/orders/0", "{'member': 'a'}").refused(404, "UNKNOWN_MEMBER_ID");
        call("DELETE", "wrong/claims/orders/0?member=a", "").refused(400, "INVALID_REQUEST");
        call("POST", "wrong/claims/orders/0/commit", "{'member': 'a', 'token': 1, 'offset': 1}")
                .refused(409, "STALE_TOKEN");
    }

    @Test
    void aWaitingHeartbeatHearsOfEachChangeToItsTopic() throws Exception {
        call("PUT", "news/members/a", MEMBER.replace("orders", "news")).ok();
        JsonNode first = call("POST", "news/members/a/heartbeat", "").ok();
        assertThat(first.at("/nodes/nodes").findValuesAsText("port"))
                .containsExactlyElementsOf(RUNNING.stream()
                        .map(node -> "" + cluster.ports(node).client())
                        .toList());

        var news = waitFor("news", first);
        var closed = new AlterConfigOp(new ConfigEntry("accept.reads", "false"), AlterConfigOp.OpType.SET);
        admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, "news"), List.of(closed)))
                .all()
                .get();
        assertThat(news.join().ok().at("/partitions/changed").findValuesAsText("readable"))
                .containsExactly("false");
        assertThat(news.join().body().get("nodes").isNull()).isTrue();

        news = waitFor("news", call("POST", "news/members/a/heartbeat", "").ok());
        admin.deleteTopics(List.of("news")).all().get();
        assertThat(news.join().ok().at("/partitions/removed").findValuesAsText("topic"))
                .containsExactly("news");
    }

    @Test
    void aCoordinatedStartRestoresTheCheckpointOnceAllAreThere() {
        call("PUT", "restore/members/a", restoring("k", 5, 99)).ok();
        assertThat(call("PUT", "restore/claims/orders/0", "{'member': 'a'}")
                        .refused(409, "GROUP_NOT_OPEN")
                        .get("state")
                        .asText())
                .isEqualTo("awaiting-slots");
        assertThat(call("PUT", "restore/members/b", restoring("other", 0, 0))
                        .refused(409, "GROUP_MISMATCH")
                        .get("field")
                        .asText())
                .isEqualTo("start.sessionKey");
        var news = waitFor(
                "restore", call("POST", "restore/members/a/heartbeat", "").ok());

        assertThat(call("PUT", "restore/members/b", restoring("k", 6, 4))
                        .ok()
                        .get("slot")
                        .asInt())
                .isEqualTo(1);

        assertThat(news.join().ok().at("/partitions/state").asText()).isEqualTo("open");
        assertThat(IntStream.range(0, 3)
                        .mapToLong(i -> call("PUT", "restore/claims/orders/" + i, "{'member': 'a'}")
                                .ok()
                                .get("offset")
                                .asLong()))
                .containsExactly(6L, 10L, 2L);
    }

    private static String restoring(String key, long first, long second) {
        return """
                {'topics': [{'name': 'orders'}], 'slots': 2, 'sessionTimeoutMs': 600000,
                 'start': {'sessionKey': '%s', 'onConflict': 'larger', 'offsets': [
                   {'topic': 'orders', 'partition': 0, 'offset': %d}, {'topic': 'orders', 'partition': 1, 'offset': %d}]}}""".formatted(key, first, second);
    }

    @Test
    void aGroupWithTagsHasAViewUntilItIsDeleted() throws Exception {
        admin.createTopics(List.of(new NewTopic("parcels", 1, (short) 3))).all().get();
        call("POST", "tagged/policy", "{'allowedTags': ['de', 'fr']}").ok();
        call("PUT", "tagged/members/a", tagged("parcels", "es")).refused(409, "POLICY_VIOLATION");
        call("PUT", "tagged/members/a", tagged("__consumer_offsets", "de")).refused(400, "INVALID_CONFIG");
        call("PUT", "tagged/members/a", tagged("parcels", "")).refused(400, "INVALID_REQUEST");

        String view = viewIn(call("PUT", "tagged/members/a", tagged("parcels", "de")));
        call("PUT", "tagged/members/b", tagged("parcels", "fr")).refused(409, "GROUP_MISMATCH");
        call("DELETE", "tagged/members/a", "").ok();
        assertThat(allTopics()).contains(view);
        assertThat(admin.listTopics().names().get()).doesNotContain(view);
        assertThatThrownBy(admin.deleteTopics(List.of("parcels")).all()::get).hasMessageContaining("group 'tagged'");

        admin.deleteConsumerGroups(List.of("tagged")).all().get();
        admin.deleteTopics(List.of("parcels")).all().get();
        assertThat(allTopics()).doesNotContain(view);
    }

    private static String tagged(String topic, String tag) {
        return "{'topics': [{'name': '%s', 'tags': ['%s']}], 'sessionTimeoutMs': 600000}".formatted(topic, tag);
    }

    private static String viewIn(Answer registered) {
        return registered.ok().at("/views/0/view").textValue();
    }

    private static Set<String> allTopics() throws Exception {
        return admin.listTopics(new ListTopicsOptions().listInternal(true))
                .names()
                .get();
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void claimsCommitsAndViewsOutliveTheirCoordinator() throws Exception {
        int coordinator = offsetsPartition().leader().id();
        RUNNING.remove((Integer) coordinator);
        int partition = RUNNING.get(0) - 1;
        String claim = "moving/claims/orders/" + partition;
        long session =
                call("PUT", "moving/members/a", MEMBER).ok().get("session").asLong();
        call("PUT", "moving/members/b", MEMBER).ok();
        long token = call("PUT", claim, "{'member': 'a'}").ok().get("token").asLong();
        call("POST", claim + "/commit", "{'member': 'a', 'token': " + token + ", 'offset': 7}")
                .ok();
        var waiting =
                waitFor("moving", call("POST", "moving/members/a/heartbeat", "").ok());

        String former = viewIn(call("PUT", "retagged/members/a", tagged("orders", "de")));
        call("DELETE", "retagged/members/a", "").ok();
        String current = viewIn(call("PUT", "retagged/members/b", tagged("orders", "fr")));

        cluster.stop(coordinator);

        assertThat(waiting.join().status()).isIn(200, 503);
        call("POST", "moving/members/a/heartbeat", "{'session': " + session + "}")
                .ok();
        call("PUT", claim, "{'member': 'b'}").refused(409, "ALREADY_CLAIMED");
        await().atMost(PATIENCE).untilAsserted(() -> {
            JsonNode lost =
                    call("GET", "moving/partitions", "").ok().get("partitions").get(coordinator - 1);
            assertThat(lost.get("readable") + " " + lost.get("endOffset")).isEqualTo("false null");
        });
        call("DELETE", claim + "?member=a&token=" + token, "").ok();
        JsonNode next = call("PUT", claim, "{'member': 'b'}").ok();
        assertThat(next.get("offset").asLong()).isEqualTo(7);
        assertThat(next.get("token").asLong()).isGreaterThan(token);
        call("POST", claim + "/commit", "{'member': 'a', 'token': " + token + ", 'offset': 9}")
                .refused(409, "STALE_TOKEN");

        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(allTopics()).contains(current).doesNotContain(former));
        assertThat(viewIn(call("PUT", "retagged/members/c", tagged("orders", "fr"))))
                .isEqualTo(current);
    }

    private static TopicPartitionInfo offsetsPartition() throws Exception {
        String name = "__consumer_offsets";
        return admin.describeTopics(List.of(name))
                .allTopicNames()
                .get()
                .get(name)
                .partitions()
                .get(0);
    }

    private static CompletableFuture<Answer> waitFor(String groupId, JsonNode known) {
        String body = "{'partitionsVersion': %s, 'nodesVersion': %s, 'waitMs': 20000}"
                .formatted(known.at("/partitions/version"), known.at("/nodes/version"));
        return send(nextNode(), "POST", groupId + "/members/a/heartbeat", body);
    }

    /** Asks the nodes in turn, and again while the answer is 503. */
    private static Answer call(String method, String path, String body) {
        return await().atMost(PATIENCE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .until(() -> send(nextNode(), method, path, body).join(), answer -> answer.status() != 503);
    }

    private static int nextNode() {
        return RUNNING.get(calls++ % RUNNING.size());
    }

    private static CompletableFuture<Answer> send(int node, String method, String path, String body) {
        var request = HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + cluster.ports(node).client() + "/api/v1/groups/" + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                .header("Content-Type", "application/json")
                .timeout(PATIENCE);
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(response -> {
                    try {
                        return new Answer(response.statusCode(), new ObjectMapper().readTree(response.body()));
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
    }
}
