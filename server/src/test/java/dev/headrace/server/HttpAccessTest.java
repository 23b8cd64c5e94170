package dev.headrace.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.cluster.Endpoint;
import dev.headrace.protocol.TestPorts;
import dev.headrace.server.listeners.ListenerOption;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Host names and tokens, on two real nodes. */
class HttpAccessTest {
    private static final int OPS_PORT = TestPorts.reserve();

    private static TestCluster cluster;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        Path password = Files.writeString(directory.resolve("password"), "secret");
        cluster = new TestCluster(directory, 1, Map.of("http.allowed.hosts", "proxy.invalid"));
        cluster.launch(
                1,
                options -> options.adminPasswordFile(password).opsPort(OPS_PORT).listener(outside()));
        cluster.awaitReady(1);
        cluster.launch(cluster.reserve(1), options -> options.listener(outside()));
        cluster.awaitReady(2);
    }

    private static ListenerOption outside() {
        return ListenerOption.of("outside", TestPorts.reserve()).advertising(new Endpoint("outside.invalid", 0));
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void everyPortAnswersToTheAdvertisedNamesAndThoseOfTheSetting() throws IOException {
        for (int port : List.of(cluster.ports(1).client(), OPS_PORT)) {
            for (String name : List.of("outside.invalid", "proxy.invalid")) {
                assertThat(send(port, "GET /metrics", "Host: " + name + "\r\n" + basic("admin:secret")))
                        .startsWith("HTTP/1.1 200");
            }
            assertThat(send(port, "GET /metrics", "Host: other.invalid")).startsWith("HTTP/1.1 403");
            assertThat(send(port, "GET /readyz", "Host: other.invalid")).startsWith("HTTP/1.1 200");
        }
    }

    @Test
    void aNodeThatWillRequireLoginsIsNotOpenWhileItStarts(@TempDir Path directory) throws Exception {
        Path password = Files.writeString(directory.resolve("password"), "secret");
        try (var forming = new TestCluster(directory, 3, Map.of())) {
            forming.launch(1, options -> options.adminPasswordFile(password));
            forming.launch(2, options -> {});
            for (int node : List.of(1, 2)) {
                await().atMost(TestCluster.PATIENCE).until(() -> forming.httpStatus(node, "/healthz") == 200);
            }

            assertThat(forming.httpStatus(1, "/metrics")).isEqualTo(401);
            assertThat(forming.httpStatus(2, "/metrics")).isEqualTo(200);
        }
    }

    @Test
    void aTokenHasItsUsersRightsOnEveryNodeUntilTheUserIsDeleted() throws Exception {
        int first = cluster.ports(1).client();
        int second = cluster.ports(2).client();
        try (Admin admin = Admin.create(Map.of(
                "bootstrap.servers",
                cluster.bootstrap(),
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "SCRAM-SHA-256",
                "sasl.jaas.config",
                SecuredNode.jaas("admin", "secret")))) {
            var credential = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096);
            admin.alterUserScramCredentials(List.of(new UserScramCredentialUpsertion("ada", credential, "hers")))
                    .all()
                    .get();
            String bearer = "Authorization: Bearer "
                    + send(second, "POST /api/v1/tokens", basic("ada:hers"))
                            .replaceFirst("(?s).*\"token\":\"([^\"]+)\".*", "$1");

            for (int port : List.of(first, second)) {
                awaitReply(port, bearer, "User:ada");
                assertThat(send(port, "POST /api/v1/tokens/revoke", bearer)).startsWith("HTTP/1.1 403");
            }
            admin.alterUserScramCredentials(List.of(new UserScramCredentialDeletion("ada", credential.mechanism())))
                    .all()
                    .get();
            for (int port : List.of(first, second)) {
                awaitReply(port, bearer, "LOGIN_FAILED");
                awaitReply(port, basic("ada:hers"), "LOGIN_FAILED");
            }
        }
    }

    private static void awaitReply(int port, String header, String part) {
        await().atMost(TestCluster.PATIENCE)
                .untilAsserted(() ->
                        assertThat(send(port, "GET /api/v1/whoami", header)).contains(part));
    }

    private static String basic(String pair) {
        return "Authorization: Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
    }

    private static String send(int port, String call, String headers) throws IOException {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream().write((call + " HTTP/1.0\r\n" + headers + "\r\n\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
