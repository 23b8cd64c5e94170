package dev.headrace.server;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.server.report.AuditList;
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
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.AbortTransactionSpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.AlterConfigsRequest;
import org.apache.kafka.common.requests.ApiVersionsRequest;
import org.apache.kafka.common.requests.ApiVersionsResponse;
import org.apache.kafka.common.requests.MetadataRequest;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Walks all that a real node says it serves, so that an administrative API cannot be added without its audit entry. */
class AuditedApisTest {
    /** They read, or they are what producers and consumers do in their ordinary work. */
    private static final Set<ApiKeys> NOT_ADMINISTRATIVE = EnumSet.of(
            ApiKeys.PRODUCE,
            ApiKeys.FETCH,
            ApiKeys.INIT_PRODUCER_ID,
            ApiKeys.ADD_PARTITIONS_TO_TXN,
            ApiKeys.ADD_OFFSETS_TO_TXN,
            ApiKeys.END_TXN,
            ApiKeys.API_VERSIONS,
            ApiKeys.SASL_HANDSHAKE,
            ApiKeys.SASL_AUTHENTICATE,
            ApiKeys.FIND_COORDINATOR,
            ApiKeys.JOIN_GROUP,
            ApiKeys.SYNC_GROUP,
            ApiKeys.HEARTBEAT,
            ApiKeys.CONSUMER_GROUP_HEARTBEAT,
            ApiKeys.CONSUMER_GROUP_DESCRIBE,
            ApiKeys.LEAVE_GROUP,
            ApiKeys.OFFSET_COMMIT,
            ApiKeys.TXN_OFFSET_COMMIT,
            ApiKeys.OFFSET_FETCH,
            ApiKeys.OFFSET_FOR_LEADER_EPOCH);

    private static final String SETTINGS = "/api/v1/cluster/settings";
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static TestNode node;
    private static Admin admin;

    @BeforeAll
    static void start(@TempDir Path directory) {
        node = TestNode.start(directory);
        admin = Admin.create(Map.of("bootstrap.servers", node.bootstrap(), "client.id", "walker"));
    }

    @AfterAll
    static void stop() {
        admin.close();
        node.close();
    }

    @Test
    void everyAdministrativeKafkaApiLeavesItsEntry() throws Exception {
        var first = new TopicPartition("orders", 0);
        var orders = new ConfigResource(ConfigResource.Type.TOPIC, "orders");
        var cluster = new ConfigResource(ConfigResource.Type.BROKER, "");
        Map<ApiKeys, String> expected = new EnumMap<>(ApiKeys.class);

        finish(admin.createTopics(List.of(new NewTopic("orders", 1, (short) 1))).all());
        expected.put(ApiKeys.CREATE_TOPICS, "done topic.create orders: partitions=1, replicas=1");
        send(new MetadataRequest.Builder(List.of("fresh"), true).build());
        expected.put(ApiKeys.METADATA, "done topic.auto-create fresh: partitions=1");
        finish(admin.createPartitions(Map.of("orders", NewPartitions.increaseTo(2)))
                .all());
        expected.put(ApiKeys.CREATE_PARTITIONS, "done topic.add-partitions orders: partitions=2");
        var only = new AlterConfigsRequest.Config(List.of(new AlterConfigsRequest.ConfigEntry("retention.ms", "-1")));
        send(new AlterConfigsRequest.Builder(Map.of(orders, only), false).build());
        expected.put(ApiKeys.ALTER_CONFIGS, "done topic.alter orders: unset all but retention.ms=-1");
        var logSwitch =
                new AlterConfigOp(new ConfigEntry("logging.connection.traces", "true"), AlterConfigOp.OpType.SET);
        finish(admin.incrementalAlterConfigs(Map.of(cluster, List.of(logSwitch)))
                .all());
        expected.put(ApiKeys.INCREMENTAL_ALTER_CONFIGS, "done cluster.alter : logging.connection.traces=true");
        finish(admin.deleteRecords(Map.of(first, RecordsToDelete.beforeOffset(0)))
                .all());
        expected.put(ApiKeys.DELETE_RECORDS, "done topic.delete-records orders: partition 0 before offset 0");
        var offsets =
                Map.of(first, new OffsetAndMetadata(0), new TopicPartition("orders", 1), new OffsetAndMetadata(0));
        finish(admin.alterConsumerGroupOffsets("billing", offsets).all());
        finish(admin.deleteConsumerGroupOffsets("billing", Set.of(first)).all());
        expected.put(ApiKeys.OFFSET_DELETE, "done group.delete-offsets billing: orders-0");
        finish(admin.deleteConsumerGroups(List.of("billing")).all());
        expected.put(ApiKeys.DELETE_GROUPS, "done group.delete billing: ");
        fail(admin.electLeaders(ElectionType.UNCLEAN, Set.of(new TopicPartition("orders", 7)))
                .all());
        expected.put(ApiKeys.ELECT_LEADERS, "refused partition.elect-unclean orders: partition 7");
        fail(admin.alterPartitionReassignments(Map.of(first, Optional.of(new NewPartitionReassignment(List.of(9)))))
                .all());
        expected.put(ApiKeys.ALTER_PARTITION_REASSIGNMENTS, "refused partition.reassign orders: ");
        var quota = new ClientQuotaAlteration(
                new ClientQuotaEntity(Map.of("user", "ada")),
                List.of(new ClientQuotaAlteration.Op("producer_byte_rate", 1e7)));
        finish(admin.alterClientQuotas(List.of(quota)).all());
        expected.put(ApiKeys.ALTER_CLIENT_QUOTAS, "done quota.alter user=ada: producer_byte_rate=10000000");
        fail(admin.unregisterBroker(1).all());
        expected.put(ApiKeys.UNREGISTER_BROKER, "refused node.forget node 1: ");
        fail(admin.abortTransaction(new AbortTransactionSpec(first, 7, (short) 0, 0))
                .all());
        expected.put(ApiKeys.WRITE_TXN_MARKERS, "refused transaction.abort orders: partition 0, producer 7, epoch 0");
        var acl = new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, "orders", PatternType.LITERAL),
                new AccessControlEntry("User:ada", "*", AclOperation.READ, AclPermissionType.ALLOW));
        fail(admin.createAcls(List.of(acl)).all());
        expected.put(ApiKeys.CREATE_ACLS, "refused acl.add : ");
        fail(admin.deleteAcls(List.of(acl.toFilter())).all());
        expected.put(ApiKeys.DELETE_ACLS, "refused acl.delete : ");

        var credential = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
        finish(admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion("ada", credential, "sesame")))
                .all());
        expected.put(ApiKeys.ALTER_USER_SCRAM_CREDENTIALS, "done user.set ada: SCRAM-SHA-256 iterations=4096");
        finish(admin.deleteTopics(List.of("orders")).all());
        expected.put(ApiKeys.DELETE_TOPICS, "done topic.delete orders: id=");

        for (ApiKeys key : administrativeApis()) {
            assertThat(expected).as("Audit this API, and call it above").containsKey(key);
            awaitEntry("walker", expected.get(key));
        }
    }

    @Test
    void everyRouteThatAdministersRecordsItsRefusals() throws Exception {
        List<String[]> writes = call("GET", "/api/v1", "", "walker")
                .body()
                .lines()
                .filter(line -> line.matches("(POST|PUT|PATCH|DELETE) .*"))
                // A claimed group's members do a consumer's work, as with JoinGroup and OffsetCommit.
                .filter(line -> !line.matches("\\w+ /api/v1/groups/\\{group}/(members|claims)/.*"))
                // As with Produce and Fetch.
                .filter(line -> !line.startsWith("POST /api/v1/topics/{topic}/records"))
                // Asking for a token is logging in, as with SaslAuthenticate.
                .filter(line -> !line.startsWith("POST /api/v1/tokens "))
                .map(line -> line.split(" "))
                .toList();

        assertThat(writes).isNotEmpty();
        assertThat(call("GET", "/api/v1/openapi.json", "", "walker").body()).contains("Audited as topic.create.");
        for (String[] route : writes) {
            String path = route[1].replaceAll("\\{\\w+}", "1") + "?misspelled";
            assertThat(call(route[0], path, "", route[0] + route[1]).statusCode())
                    .isEqualTo(400);
        }
        writes.forEach(route -> awaitEntry(route[0] + route[1], "refused "));
    }

    @Test
    void settingsChangeOverHttpAllOrNone() throws Exception {
        String set = "\"set\":{\"log.retention.ms\":\"7000000\"}";

        assertThat(post("{" + set + ",\"dryRun\":true}")).contains("\"dryRun\":true");
        assertThat(post("{\"set\":{\"num.io.threads\":\"2\"},\"dryRun\":true}")).contains("belongs to each node");
        assertThat(post("{" + set + ",\"unset\":[\"num.partition\"]}")).contains("INVALID_CONFIG", "did you mean");
        assertThat(call("GET", SETTINGS, "", "settings").body()).doesNotContain("7000000");
        post("{" + set + "}");
        assertThat(call("GET", SETTINGS, "", "settings").body()).contains("7000000");
        post("{\"unset\":[\"log.retention.ms\"]}");
        assertThat(call("GET", SETTINGS, "", "settings").body()).doesNotContain("7000000");

        awaitEntry("settings", "refused cluster.alter");
        assertThat(story("settings"))
                .containsExactlyInAnyOrder(
                        "refused cluster.alter : ",
                        "done cluster.alter : log.retention.ms=7000000",
                        "done cluster.alter : unset log.retention.ms");
    }

    private static List<ApiKeys> administrativeApis() throws IOException {
        var served = (ApiVersionsResponse) send(new ApiVersionsRequest.Builder().build((short) 0));
        return served.data().apiKeys().stream()
                .map(api -> ApiKeys.forId(api.apiKey()))
                .filter(key -> !NOT_ADMINISTRATIVE.contains(key) && !key.name().matches("(DESCRIBE|LIST)_.*"))
                .toList();
    }

    private static void awaitEntry(String client, String beginning) {
        await().atMost(Duration.ofMinutes(1))
                .pollDelay(Duration.ZERO)
                .untilAsserted(() -> assertThat(story(client)).anyMatch(line -> line.startsWith(beginning), beginning));
    }

    private static List<String> story(String client) throws Exception {
        String json = call("GET", "/api/v1/audit?limit=1000&principal=User:ANONYMOUS", "", client)
                .body();
        return new ObjectMapper()
                .readValue(json, AuditList.class).entries().stream()
                        .filter(entry ->
                                entry.client().equals(client) && entry.address().equals("127.0.0.1"))
                        .map(entry ->
                                entry.result() + " " + entry.action() + " " + entry.target() + ": " + entry.detail())
                        .toList();
    }

    private static void finish(KafkaFuture<?> call) throws Exception {
        call.get(60, SECONDS);
    }

    private static void fail(KafkaFuture<?> call) {
        assertThat(catchThrowable(() -> finish(call))).isNotNull();
    }

    private static String post(String body) throws Exception {
        return call("POST", SETTINGS, body, "settings").body();
    }

    private static HttpResponse<String> call(String method, String path, String body, String client) throws Exception {
        return HTTP.send(
                HttpRequest.newBuilder(URI.create("http://" + node.bootstrap() + path))
                        .method(method, HttpRequest.BodyPublishers.ofString(body))
                        .headers("Content-Type", "application/json", "User-Agent", client)
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    private static AbstractResponse send(AbstractRequest request) throws IOException {
        var header = new RequestHeader(request.apiKey(), request.version(), "walker", 1);
        byte[] frame = Utils.toArray(request.serializeWithHeader(header));
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), node.port())) {
            var out = new DataOutputStream(socket.getOutputStream());
            out.writeInt(frame.length);
            out.write(frame);
            var in = new DataInputStream(socket.getInputStream());
            return AbstractResponse.parseResponse(ByteBuffer.wrap(in.readNBytes(in.readInt())), header);
        }
    }
}
