package dev.headrace.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialAlteration;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An open cluster begins to require logins. */
@Tag("heavy")
class ClosingTest {
    private static final String TAKE_OVER = "{\"set\": {\"super.users\": \"User:eve\"}}";

    @TempDir
    Path root;

    /** The steps of docs/logins.md, while node 3 is down. */
    @Test
    void aClientThatLogsInIsServedThroughoutAndANodeThatMissedItIsNoWayIn() throws Exception {
        Path password = Files.writeString(root.resolve("password"), "new");
        try (var cluster = TestCluster.start(root, 3, Map.of("offsets.topic.num.partitions", "1"))) {
            try (Admin anyone = cluster.admin()) {
                anyone.createTopics(List.of(new NewTopic("orders", 1, (short) 3)))
                        .all()
                        .get();
                anyone.alterUserScramCredentials(Stream.of("ada", "admin")
                                .<UserScramCredentialAlteration>map(name -> new UserScramCredentialUpsertion(
                                        name, new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096), "old"))
                                .toList())
                        .all()
                        .get();
                superUsers(anyone, "User:ada", AlterConfigOp.OpType.SET);
            }
            cluster.stop(3);
            try (Producer<String, String> ada = cluster.producer(login(cluster, "ada", "old"))) {
                produce(ada, "orders");

                cluster.launch(1, options -> options.adminPasswordFile(password));
                cluster.awaitReady(1);
                assertThat(cluster.httpStatus(2, "/api/v1/cluster")).isEqualTo(401);
                produce(ada, "orders");

                try (Admin admin = Admin.create(login(cluster, "admin", "new"));
                        Admin former = Admin.create(login(cluster, "admin", "old"))) {
                    admin.createAcls(List.of(new AclBinding(
                                    new ResourcePattern(ResourceType.TOPIC, "orders", PatternType.LITERAL),
                                    new AccessControlEntry(
                                            "User:ada", "*", AclOperation.WRITE, AclPermissionType.ALLOW))))
                            .all()
                            .get();
                    superUsers(admin, "", AlterConfigOp.OpType.DELETE);
                    assertThatThrownBy(() -> former.listTopics().names().get())
                            .hasCauseInstanceOf(SaslAuthenticationException.class);
                }
                produce(ada, "orders");
                assertThatThrownBy(() -> produce(ada, "payroll")).hasCauseInstanceOf(TopicAuthorizationException.class);
            }

            // Alone, node 3 cannot catch up. A change that it took now would be made once the others are back.
            cluster.stop(1, 2);
            cluster.launch(3, options -> {});
            awaitStatus(cluster, "/api/v1/whoami", 200);
            assertThat(post(cluster, "/api/v1/cluster/settings", TAKE_OVER)).contains(" 503 ", "NOT_READY");

            cluster.launch(3, options -> options.adminPasswordFile(password));
            awaitStatus(cluster, "/metrics", 401);
            assertThat(cluster.httpStatus(3, "/api/v1/whoami")).isEqualTo(503);

            cluster.launch(1, options -> {});
            cluster.launch(2, options -> {});
            cluster.awaitReady(3);
            assertThat(post(cluster, "/api/v1/cluster/settings", TAKE_OVER)).contains(" 401 ");
        }
    }

    private static Map<String, Object> login(TestCluster cluster, String name, String password) {
        return Map.of(
                "bootstrap.servers",
                "127.0.0.1:" + cluster.ports(2).client(),
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "SCRAM-SHA-256",
                "sasl.jaas.config",
                SecuredNode.jaas(name, password));
    }

    private static void superUsers(Admin by, String value, AlterConfigOp.OpType how) throws Exception {
        by.incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.BROKER, ""),
                        List.of(new AlterConfigOp(new ConfigEntry("super.users", value), how))))
                .all()
                .get();
    }

    private static void produce(Producer<String, String> producer, String topic) throws Exception {
        producer.send(new ProducerRecord<>(topic, "one")).get(TestCluster.PATIENCE.toSeconds(), SECONDS);
    }

    private static void awaitStatus(TestCluster cluster, String path, int status) {
        await().atMost(TestCluster.PATIENCE).until(() -> cluster.httpStatus(3, path) == status);
    }

    private static String post(TestCluster cluster, String path, String json) throws IOException {
        try (var socket =
                new Socket(InetAddress.getLoopbackAddress(), cluster.ports(3).client())) {
            socket.getOutputStream()
                    .write("POST %s HTTP/1.0\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
                            .formatted(path, json.length(), json)
                            .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
