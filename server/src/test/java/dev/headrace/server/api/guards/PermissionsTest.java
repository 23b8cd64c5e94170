package dev.headrace.server.api.guards;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.apache.kafka.common.acl.AclOperation.ALL;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.ResourceType.CLUSTER;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.server.TestCluster;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.requests.FetchResponse;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.requests.ResponseHeader;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What rights do across nodes and over time. That each API and route checks them is in PermissionWalkTest. */
class PermissionsTest {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final String ADMIN = "admin";
    private static final short OK = Errors.NONE.code();
    private static final short REFUSED = Errors.TOPIC_AUTHORIZATION_FAILED.code();

    private static TestCluster cluster;
    private static Admin admin;
    private static KafkaProducer<String, String> producer;

    /** The second node is told nothing of logins. */
    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        Path password = Files.writeString(directory.resolve("admin.txt"), passwordOf(ADMIN));
        cluster = new TestCluster(
                directory,
                2,
                TestCluster.heldStill(
                        Map.of("offsets.topic.num.partitions", "1", "transaction.state.log.num.partitions", "1")));
        cluster.launch(1, config -> config.adminPasswordFile(password));
        cluster.launch(2, config -> {});
        cluster.awaitReady(1);
        cluster.awaitReady(2);
        admin = Admin.create(loginOf(ADMIN));
        producer = cluster.producer(loginOf(ADMIN));
    }

    @AfterAll
    static void stop() {
        producer.close();
        admin.close();
        cluster.close();
    }

    @Test
    void aUserWithOnlyAViewGetsNoOtherRecordOfItsSource() throws Exception {
        Uuid source = createTopic("orders", Map.of());
        Uuid view =
                createTopic("orders-eu", Map.of("view.source", "orders", "view.tags", "eu", "view.tag.header", "tag"));
        write("orders", "eu");
        write("orders", "us");
        addUser("vera");
        allow("vera", ALL, TOPIC, "orders-eu");
        allow("vera", ALL, TOPIC, "vera");
        allow("vera", ALL, GROUP, "*");
        String members = "/groups/tagged/members/m";
        String usTags = "{'topics': [{'name': 'orders', 'tags': ['us']}]}";
        String groupView =
                json(call(1, ADMIN, "PUT", members, usTags)).at("/views/0/view").asText();
        Uuid groupViewId = Uuid.fromString(groupView.substring(groupView.indexOf('-') + 1));
        allow("vera", READ, TOPIC, groupView);

        try (var vera = new Connection(1, "vera")) {
            assertThat(values(vera.fetch(fetch("", view, 0), 18))).containsExactly("eu");
            for (FetchResponseData refused : List.of(
                    vera.fetch(fetch("", source, 0), 18),
                    vera.fetch(fetch("orders", view, 0), 12),
                    vera.fetch(fetch("orders", source, 0).setReplicaId(2), 13),
                    vera.fetch(fetch(groupView, view, 0), 12),
                    vera.fetch(fetch("", groupViewId, 0), 18))) {
                assertThat(only(refused).errorCode()).isEqualTo(REFUSED);
                assertThat(values(refused)).isEmpty();
            }
        }
        try (Admin vera = Admin.create(loginOf("vera"))) {
            var wider =
                    new NewTopic("vera", 1, (short) 1).configs(Map.of("view.source", " orders ", "view.tags", "us"));
            assertThatThrownBy(() -> vera.createTopics(List.of(wider)).all().get())
                    .hasCauseInstanceOf(TopicAuthorizationException.class);
            assertThat(vera.listTopics().names().get()).containsExactly("orders-eu");
        }
        assertThat(call(1, "vera", "POST", "/views", "{'name': 'vera', 'source': 'orders', 'tags': ['us']}"))
                .startsWith("403");
        assertThat(call(1, "vera", "PUT", "/groups/own/members/m", usTags)).startsWith("403");
        assertThat(call(1, "vera", "PUT", "/groups/own/members/m", usTags.replace("orders", "orders-eu")))
                .startsWith("400");

        allow("vera", READ, TOPIC, "orders");
        try (var vera = new Connection(1, "vera")) {
            assertThat(values(vera.fetch(fetch("", groupViewId, 0), 18))).containsExactly("us");
        }
    }

    @Test
    void aRevokedRightEndsAWaitingFetchAndItsSession() throws Exception {
        Uuid id = createTopic("news", Map.of());
        addUser("rita");
        AclBinding right = allow("rita", READ, TOPIC, "news");
        try (var rita = new Connection(1, "rita");
                var other = new Connection(1, ADMIN)) {
            FetchResponseData opened = rita.fetch(fetch("", id, 0).setSessionEpoch(0), 18);
            assertThat(only(opened).errorCode()).isEqualTo(OK);
            var next = new FetchRequestData().setSessionId(opened.sessionId()).setSessionEpoch(1);
            assertThat(other.fetch(next, 18).errorCode()).isEqualTo(Errors.FETCH_SESSION_ID_NOT_FOUND.code());

            rita.send(next.setMinBytes(1).setMaxWaitMs(60_000), 18);
            admin.deleteAcls(List.of(right.toFilter())).all().get();
            write("news", "not for her");

            FetchResponseData woken = rita.receive(new FetchResponseData(), 18);
            assertThat(only(woken).errorCode()).isEqualTo(REFUSED);
            assertThat(values(woken)).isEmpty();
        }
    }

    /** Or the transaction's marker would be written to a topic on which its producer has no right. */
    @Test
    void aRefusedBatchDoesNotAddItsPartitionToTheTransaction() throws Exception {
        createTopic("toms", Map.of());
        createTopic("not-toms", Map.of());
        addUser("tom");
        allow("tom", WRITE, TOPIC, "toms");
        allow("tom", WRITE, ResourceType.TRANSACTIONAL_ID, "tom");
        admin.fenceProducers(List.of("tom")).all().get();
        TransactionDescription idle = transactionOf("tom");
        MemoryRecords batch = MemoryRecords.withTransactionalRecords(
                Compression.NONE, idle.producerId(), (short) idle.producerEpoch(), 0, new SimpleRecord(new byte[1]));
        var request = new ProduceRequestData()
                .setTransactionalId("tom")
                .setAcks((short) -1)
                .setTimeoutMs(60_000);
        for (String topic : List.of("toms", "not-toms")) {
            var partition = new ProduceRequestData.PartitionProduceData().setRecords(batch);
            request.topicData()
                    .add(new ProduceRequestData.TopicProduceData()
                            .setName(topic)
                            .setPartitionData(List.of(partition)));
        }

        try (var tom = new Connection(1, "tom")) {
            tom.send(request, 12);
            assertThat(tom.receive(new ProduceResponseData(), 12).responses())
                    .map(topic -> topic.partitionResponses().get(0).errorCode())
                    .containsExactly(OK, REFUSED);
        }

        assertThat(transactionOf("tom").topicPartitions()).containsExactly(new TopicPartition("toms", 0));
    }

    private static TransactionDescription transactionOf(String id) throws Exception {
        return admin.describeTransactions(List.of(id)).description(id).get(60, SECONDS);
    }

    @Test
    void anExpressionMatchesWhatItsMemberMayDescribeAndFollowsTheAcls() throws Exception {
        createTopic("log-a", Map.of());
        createTopic("log-b", Map.of());
        addUser("rex");
        allow("rex", READ, GROUP, "loggers");
        AclBinding first = allow("rex", READ, TOPIC, "log-a");
        admin.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.BROKER, ""),
                        List.of(
                                set("group.consumer.min.heartbeat.interval.ms", "100"),
                                set("group.consumer.heartbeat.interval.ms", "100"))))
                .all()
                .get();
        Map<String, Object> config = loginOf("rex");
        config.putAll(Map.of("group.id", "loggers", "group.protocol", "consumer", "enable.auto.commit", false));

        try (KafkaConsumer<String, String> consumer = cluster.consumer(config)) {
            consumer.subscribe(new SubscriptionPattern("log-.*"));
            awaitAssigned(consumer, "log-a");
            allow("rex", READ, TOPIC, "log-b");
            awaitAssigned(consumer, "log-a", "log-b");
            admin.deleteAcls(List.of(first.toFilter())).all().get();
            await().atMost(TestCluster.PATIENCE).until(() -> targetOf("loggers"), Set.of("log-b")::equals);
        }
    }

    private static void awaitAssigned(KafkaConsumer<?, ?> consumer, String... topics) {
        await().atMost(TestCluster.PATIENCE).pollInSameThread().untilAsserted(() -> {
            consumer.poll(Duration.ofMillis(50));
            assertThat(consumer.assignment()).map(TopicPartition::topic).containsExactlyInAnyOrder(topics);
        });
    }

    private static Set<String> targetOf(String group) throws Exception {
        return admin.describeConsumerGroups(List.of(group)).all().get().get(group).members().stream()
                .flatMap(member -> member.targetAssignment().orElseThrow().topicPartitions().stream())
                .map(TopicPartition::topic)
                .collect(Collectors.toSet());
    }

    @Test
    void aMemberBelongsToItsPrincipalThroughEitherNode() throws Exception {
        createTopic("jobs", Map.of());
        addUser("owner");
        addUser("rival");
        allow("*", READ, GROUP, "workers");
        AclBinding reading = allow("*", READ, TOPIC, "jobs");
        String member = "/groups/workers/members/m";
        String claim = "/groups/workers/claims/jobs/0";
        String topics = "{'topics': [{'name': 'jobs'}], 'sessionTimeoutMs': 300000}";
        assertThat(call(1, "owner", "PUT", member, topics)).startsWith("200");
        long token = json(call(2, "owner", "PUT", claim, "{'member': 'm'}"))
                .get("token")
                .asLong();

        for (int node : List.of(1, 2)) {
            assertThat(List.of(
                            call(node, "rival", "PUT", member, topics),
                            call(node, "rival", "POST", member + "/heartbeat", ""),
                            call(node, "rival", "DELETE", member, ""),
                            call(node, "rival", "PUT", claim, "{'member': 'm'}"),
                            call(
                                    node,
                                    "rival",
                                    "POST",
                                    claim + "/commit",
                                    "{'member': 'm', 'offset': 1, 'token': " + token + "}"),
                            call(node, "rival", "DELETE", claim + "?member=m&token=" + token, "")))
                    .allSatisfy(reply -> assertThat(reply).startsWith("403").contains("another principal"));
            assertThat(call(node, null, "POST", member + "/heartbeat", "")).startsWith("401");
            assertThat(call(node, "owner", "POST", member + "/heartbeat", "")).startsWith("200");
        }

        admin.deleteAcls(List.of(reading.toFilter())).all().get();
        assertThat(call(2, "owner", "POST", member + "/heartbeat", "")).contains("TOPIC_AUTHORIZATION_FAILED");
        assertThat(call(2, "owner", "GET", "/groups/workers/partitions", ""))
                .startsWith("200")
                .doesNotContain("jobs");
        assertThat(call(2, "owner", "GET", "/groups/workers", ""))
                .startsWith("200")
                .doesNotContain("jobs");
        assertThat(call(1, "owner", "DELETE", member, "")).startsWith("200");
    }

    @Test
    void aRequestIsServedInPartAndItsRefusalsAreAudited() throws Exception {
        addUser("paul");
        allow("paul", CREATE, TOPIC, "pauls");
        allow("paul", WRITE, TOPIC, "on-first-use");
        try (Admin paul = Admin.create(loginOf("paul"));
                var writer = cluster.producer(loginOf("paul"))) {
            var created = paul.createTopics(
                            List.of(new NewTopic("others", 1, (short) 1), new NewTopic("pauls", 1, (short) 1)))
                    .values();
            created.get("pauls").get();
            assertThatThrownBy(created.get("others")::get).hasMessageContaining("'User:paul' lacks the right CREATE");
            assertThatThrownBy(writer.send(new ProducerRecord<>("on-first-use", "a"))::get)
                    .hasCauseInstanceOf(TopicAuthorizationException.class);
            assertThatThrownBy(paul.unregisterBroker(2).all()::get)
                    .hasCauseInstanceOf(ClusterAuthorizationException.class);
        }
        assertThat(call(2, "paul", "POST", "/nodes/1/drain", "")).startsWith("403");

        assertThat(admin.listTopics().names().get()).contains("pauls").doesNotContain("others", "on-first-use");
        await().atMost(TestCluster.PATIENCE)
                .untilAsserted(() -> assertThat(story("principal=User:paul"))
                        .containsExactlyInAnyOrder(
                                "done topic.create pauls",
                                "refused topic.create others",
                                "refused topic.auto-create on-first-use",
                                "refused node.forget ",
                                "refused node.drain node 1"));
        assertThat(story("target=User:paul")).contains("done acl.add User:paul");
    }

    @Test
    void onlyASuperUserMakesAnother() throws Exception {
        addUser("sue");
        allow("sue", ALTER_CONFIGS, CLUSTER, Resource.CLUSTER_NAME);
        String promotion = "{'set': {'super.users': 'User:sue'}}";

        assertThat(call(1, "sue", "POST", "/cluster/settings", promotion)).startsWith("403");
        assertThat(call(2, "sue", "GET", "/nodes", "")).startsWith("403");
        assertThat(call(1, ADMIN, "POST", "/cluster/settings", promotion)).startsWith("200");
        assertThat(call(2, "sue", "GET", "/nodes", "")).startsWith("200");
    }

    private static List<String> story(String query) throws Exception {
        return json(call(1, ADMIN, "GET", "/audit?" + query, ""))
                .get("entries")
                .valueStream()
                .map(entry -> Stream.of("result", "action", "target")
                        .map(field -> entry.get(field).asText())
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    private static AlterConfigOp set(String name, String value) {
        return new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET);
    }

    private static String passwordOf(String user) {
        return user + "-password";
    }

    private static Map<String, Object> loginOf(String user) {
        return new HashMap<>(Map.of(
                "bootstrap.servers",
                cluster.bootstrap(),
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=%s password=\"%s\";"
                        .formatted(user, passwordOf(user))));
    }

    private static void addUser(String user) throws Exception {
        var strength = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
        admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(user, strength, passwordOf(user))))
                .all()
                .get(60, SECONDS);
    }

    private static AclBinding allow(String user, AclOperation operation, ResourceType type, String name)
            throws Exception {
        var acl = new AclBinding(
                new ResourcePattern(type, name, PatternType.LITERAL),
                new AccessControlEntry("User:" + user, "127.0.0.1", operation, AclPermissionType.ALLOW));
        admin.createAcls(List.of(acl)).all().get(60, SECONDS);
        return acl;
    }

    /** One partition, on node 1. */
    private static Uuid createTopic(String name, Map<String, String> view) throws Exception {
        var topic = view.isEmpty()
                ? new NewTopic(name, Map.of(0, List.of(1)))
                : new NewTopic(name, 1, (short) 1).configs(view);
        return admin.createTopics(List.of(topic)).topicId(name).get(60, SECONDS);
    }

    private static void write(String topic, String tag) throws Exception {
        var record = new ProducerRecord<String, String>(topic, tag);
        record.headers().add("tag", tag.getBytes(UTF_8));
        producer.send(record).get(60, SECONDS);
    }

    /** The status, a space and the body. It asks again after a 503, which a coordinator gives while it loads. */
    private static String call(int node, String user, String method, String path, String body) {
        return await().atMost(TestCluster.PATIENCE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .until(() -> callOnce(node, user, method, path, body), reply -> !reply.startsWith("503"));
    }

    private static String callOnce(int node, String user, String method, String path, String body) throws Exception {
        var request = HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + cluster.ports(node).client() + "/api/v1" + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                .header("Content-Type", "application/json");
        if (user != null) {
            byte[] login = (user + ":" + passwordOf(user)).getBytes(UTF_8);
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
        }
        HttpResponse<String> reply = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
        return reply.statusCode() + " " + reply.body();
    }

    private static JsonNode json(String reply) throws IOException {
        assertThat(reply).startsWith("200 ");
        return new ObjectMapper().readTree(reply.substring("200 ".length()));
    }

    private static FetchRequestData fetch(String name, Uuid id, long offset) {
        var partition =
                new FetchRequestData.FetchPartition().setFetchOffset(offset).setPartitionMaxBytes(1 << 20);
        return new FetchRequestData()
                .setTopics(List.of(new FetchRequestData.FetchTopic()
                        .setTopic(name)
                        .setTopicId(id)
                        .setPartitions(List.of(partition))));
    }

    private static FetchResponseData.PartitionData only(FetchResponseData reply) {
        return reply.responses().get(0).partitions().get(0);
    }

    private static List<String> values(FetchResponseData reply) {
        List<String> values = new ArrayList<>();
        FetchResponse.recordsOrFail(only(reply)).records().forEach(record -> values.add(Utils.utf8(record.value())));
        return values;
    }

    /** Sends exactly what it is given, as a user. */
    private static final class Connection implements AutoCloseable {
        private final Socket socket;

        Connection(int node, String user) throws IOException {
            socket = new Socket(
                    InetAddress.getLoopbackAddress(), cluster.ports(node).client());
            socket.setSoTimeout((int) TestCluster.PATIENCE.toMillis());
            send(new SaslHandshakeRequestData().setMechanism("PLAIN"), 1);
            receive(new SaslHandshakeResponseData(), 1);
            send(
                    new SaslAuthenticateRequestData()
                            .setAuthBytes(("\0" + user + "\0" + passwordOf(user)).getBytes(UTF_8)),
                    1);
            assertThat(receive(new SaslAuthenticateResponseData(), 1).errorCode())
                    .isEqualTo(OK);
        }

        FetchResponseData fetch(FetchRequestData request, int version) throws IOException {
            send(request, version);
            return receive(new FetchResponseData(), version);
        }

        void send(ApiMessage request, int version) throws IOException {
            var header = new RequestHeader(ApiKeys.forId(request.apiKey()), (short) version, "test", 1);
            byte[] frame = Utils.toArray(
                    RequestUtils.serialize(header.data(), header.headerVersion(), request, (short) version));
            var out = new DataOutputStream(socket.getOutputStream());
            out.writeInt(frame.length);
            out.write(frame);
        }

        <R extends ApiMessage> R receive(R reply, int version) throws IOException {
            var in = new DataInputStream(socket.getInputStream());
            ByteBuffer frame = ByteBuffer.wrap(in.readNBytes(in.readInt()));
            ResponseHeader.parse(frame, ApiKeys.forId(reply.apiKey()).responseHeaderVersion((short) version));
            reply.read(new ByteBufferAccessor(frame), (short) version);
            return reply;
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }
}
