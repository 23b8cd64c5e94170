package dev.headrace.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialAlteration;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.MetadataRequest;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.SaslAuthenticateRequest;
import org.apache.kafka.common.requests.SaslHandshakeRequest;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stock clients against two nodes, of which only the first was told to require logins. */
class LoginsTest {
    private static TestCluster cluster;
    private static Admin admin;

    @BeforeAll
    static void start(@TempDir Path root) throws IOException {
        Path password = Files.writeString(root.resolve("password"), "sésame\n");
        cluster = new TestCluster(root, 1, Map.of("connections.max.reauth.ms", "2000"));
        cluster.launch(1, options -> options.adminPasswordFile(password));
        cluster.awaitReady(1);
        cluster.add();
        admin = Admin.create(login("SCRAM-SHA-512", "admin", "sésame"));
    }

    @AfterAll
    static void stop() {
        admin.close();
        cluster.close();
    }

    private static Map<String, Object> login(String mechanism, String name, String password) {
        String module = mechanism.equals("PLAIN") ? "plain.PlainLoginModule" : "scram.ScramLoginModule";
        return new HashMap<>(Map.of(
                "bootstrap.servers",
                cluster.bootstrap(),
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                mechanism,
                "sasl.jaas.config",
                "org.apache.kafka.common.security.%s required username=\"%s\" password=\"%s\";"
                        .formatted(module, name, password)));
    }

    private static void logIn(String mechanism, String name, String password) throws Exception {
        try (Admin client = Admin.create(login(mechanism, name, password))) {
            client.listTopics().names().get(60, SECONDS);
        }
    }

    private static void alter(UserScramCredentialAlteration... changes) throws Exception {
        admin.alterUserScramCredentials(List.of(changes)).all().get(60, SECONDS);
    }

    private static UserScramCredentialUpsertion set(String name, ScramMechanism mechanism, String password) {
        return new UserScramCredentialUpsertion(name, new ScramCredentialInfo(mechanism, 4096), password);
    }

    @Test
    void everyMechanismTakesTheRightPasswordOnly() throws Exception {
        for (String mechanism : List.of("SCRAM-SHA-256", "SCRAM-SHA-512", "PLAIN")) {
            logIn(mechanism, "admin", "sésame");
            assertThatThrownBy(() -> logIn(mechanism, "admin", "sesame"))
                    .cause()
                    .isInstanceOf(SaslAuthenticationException.class)
                    .hasMessageContaining("the user name or the password is wrong");
        }
    }

    @Test
    void plainGoesByTheCredentialThatWasSetLast() throws Exception {
        alter(set("ada", ScramMechanism.SCRAM_SHA_512, "old"));
        alter(set("ada", ScramMechanism.SCRAM_SHA_256, "new"));

        logIn("PLAIN", "ada", "new");
        logIn("SCRAM-SHA-512", "ada", "old");
        assertThatThrownBy(() -> logIn("PLAIN", "ada", "old")).hasCauseInstanceOf(SaslAuthenticationException.class);
    }

    @Test
    void aNodeWithoutTheOptionIsNoWayIn() throws IOException {
        try (Socket socket = connect(2)) {
            send(socket, new MetadataRequest.Builder(List.of(), false).build());
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }
    }

    @Test
    void deletingAUserClosesItsConnectionsOnEveryNode() throws Exception {
        alter(set("bob", ScramMechanism.SCRAM_SHA_256, "his"));
        try (Socket first = connect(1);
                Socket second = connect(2)) {
            for (Socket socket : List.of(first, second)) {
                call(socket, new SaslHandshakeRequest(new SaslHandshakeRequestData().setMechanism("PLAIN"), (short) 1));
                call(
                        socket,
                        new SaslAuthenticateRequest(
                                new SaslAuthenticateRequestData().setAuthBytes("\0bob\0his".getBytes(UTF_8)),
                                (short) 2));
            }

            alter(new UserScramCredentialDeletion("bob", ScramMechanism.SCRAM_SHA_256));

            assertThat(first.getInputStream().read()).isEqualTo(-1);
            assertThat(second.getInputStream().read()).isEqualTo(-1);
        }
    }

    @Test
    void aUserWithoutRightsCannotSetAPassword() throws Exception {
        alter(set("eve", ScramMechanism.SCRAM_SHA_256, "hers"));

        try (Admin eve = Admin.create(login("PLAIN", "eve", "hers"))) {
            assertThatThrownBy(() -> eve.alterUserScramCredentials(
                                    List.of(set("eve", ScramMechanism.SCRAM_SHA_256, "new")))
                            .all()
                            .get(60, SECONDS))
                    .hasCauseInstanceOf(ClusterAuthorizationException.class);
        }
    }

    @Test
    void adminCannotBeDeleted() {
        assertThatThrownBy(() -> alter(
                        new UserScramCredentialDeletion("admin", ScramMechanism.SCRAM_SHA_256),
                        new UserScramCredentialDeletion("admin", ScramMechanism.SCRAM_SHA_512)))
                .hasCauseInstanceOf(PolicyViolationException.class);
    }

    @Test
    void aProducerLogsInAgainOnItsConnection() {
        try (KafkaProducer<String, String> producer = cluster.producer(login("SCRAM-SHA-256", "admin", "sésame"))) {
            await().atMost(TestCluster.PATIENCE).until(() -> {
                producer.send(new ProducerRecord<>("orders", "one")).get(60, SECONDS);
                return producer.metrics().entrySet().stream()
                        .anyMatch(metric -> metric.getKey().name().equals("successful-reauthentication-total")
                                && (double) metric.getValue().metricValue() > 0);
            });
        }
    }

    private static Socket connect(int node) throws IOException {
        var socket =
                new Socket(InetAddress.getLoopbackAddress(), cluster.ports(node).client());
        socket.setSoTimeout(60_000);
        return socket;
    }

    private static RequestHeader send(Socket socket, AbstractRequest request) throws IOException {
        var header = new RequestHeader(request.apiKey(), request.version(), "test", 1);
        byte[] frame = Utils.toArray(request.serializeWithHeader(header));
        var out = new DataOutputStream(socket.getOutputStream());
        out.writeInt(frame.length);
        out.write(frame);
        return header;
    }

    private static void call(Socket socket, AbstractRequest request) throws IOException {
        RequestHeader header = send(socket, request);
        var in = new DataInputStream(socket.getInputStream());
        assertThat(AbstractResponse.parseResponse(ByteBuffer.wrap(in.readNBytes(in.readInt())), header)
                        .errorCounts())
                .containsOnlyKeys(Errors.NONE);
    }
}
