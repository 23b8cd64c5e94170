package dev.headrace.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.Appender;
import ch.qos.logback.core.AppenderBase;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.cluster.login.Credential;
import dev.headrace.server.tls.TestCertificates;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** Secrets pass through two nodes whose every logger is at its most talkative, and show in nothing that the nodes tell. */
class SecretsTest {
    private static final String ADMINS = "secret-of-the-admin";
    private static final String ADAS = "secret-of-ada";
    private static final String MISTYPED = "secret-mistyped";
    private static final String OF_THE_KEY = "secret-of-the-key-store";
    private static final byte[] SALT = "the-salt".getBytes(UTF_8);
    private static final int ITERATIONS = 4096;

    private final Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    private final Level levelBefore = root.getLevel();
    private final List<Appender<ILoggingEvent>> appendersBefore = new ArrayList<>();
    private final Queue<String> told = new ConcurrentLinkedQueue<>();

    @BeforeEach
    void listen() {
        var appender = new AppenderBase<ILoggingEvent>() {
            @Override
            protected void append(ILoggingEvent event) {
                // Kafka's client logs its requests.
                if (!event.getThreadName().startsWith("kafka-admin-client")) {
                    told.add(event.getLevel() + " " + event.getLoggerName() + " " + event.getFormattedMessage()
                            + ThrowableProxyUtil.asString(event.getThrowableProxy()));
                }
            }
        };
        appender.start();
        root.iteratorForAppenders().forEachRemaining(appendersBefore::add);
        appendersBefore.forEach(root::detachAppender);
        root.addAppender(appender);
        root.setLevel(Level.TRACE);
    }

    @AfterEach
    void restore() {
        root.setLevel(levelBefore);
        root.detachAndStopAllAppenders();
        appendersBefore.forEach(root::addAppender);
    }

    @Test
    void noneIsInALogTheAuditLogMetricsOrSettings(@TempDir Path directory) throws Exception {
        Path password = Files.writeString(directory.resolve("password"), ADMINS);
        var authority = new TestCertificates(directory, "authority");
        Path keys = authority.writePkcs12("node", authority.issue("CN=node"), OF_THE_KEY);
        Map<String, String> settings = Map.of(
                "offsets.topic.num.partitions",
                "1",
                "peer.ssl.keystore.location",
                keys.toString(),
                "peer.ssl.keystore.password",
                OF_THE_KEY,
                "peer.ssl.truststore.location",
                authority.authorityFile().toString());
        String token;
        try (var cluster = new TestCluster(directory, 1, settings)) {
            cluster.launch(1, options -> options.adminPasswordFile(password));
            cluster.awaitReady(1);
            int port = cluster.ports(cluster.add()).client();
            useKafka("127.0.0.1:" + port);

            assertThat(send(port, "GET /api/v1/whoami", basic("ada", MISTYPED))).contains("LOGIN_FAILED");
            token = new ObjectMapper()
                    .readTree(send(port, "POST /api/v1/tokens", basic("ada", ADAS)))
                    .required("token")
                    .asText();
            assertThat(send(port, "POST /api/v1/tokens/revoke", "Bearer " + token))
                    .contains("CLUSTER_AUTHORIZATION_FAILED");
            String admin = basic("admin", ADMINS);
            await().atMost(TestCluster.PATIENCE)
                    .untilAsserted(() -> assertThat(send(port, "GET /api/v1/audit", admin))
                            .contains("user.set", "cluster.alter", "token.revoke"));
            assertThat(send(port, "GET /api/v1/cluster/settings", admin)).contains("peer.ssl.keystore.password");
            assertThat(send(port, "GET /api/v1/report", admin)).doesNotContain("\"code\"");
            assertThat(send(port, "GET /metrics", admin)).contains("headrace_");
        }

        assertThat(told).anyMatch(line -> line.startsWith("DEBUG org.apache.ratis"));
        List<String> spellings = secrets(token).flatMap(SecretsTest::spellings).toList();
        assertThat(told.stream().filter(text -> spellings.stream().anyMatch(text::contains)))
                .isEmpty();
    }

    private void useKafka(String address) throws Exception {
        try (Admin admin = Admin.create(Map.of(
                "bootstrap.servers",
                address,
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                SecuredNode.jaas("admin", ADMINS).replace("scram.Scram", "plain.Plain")))) {
            var strength =
                    new ScramCredentialInfo(org.apache.kafka.clients.admin.ScramMechanism.SCRAM_SHA_256, ITERATIONS);
            admin.alterUserScramCredentials(
                            List.of(new UserScramCredentialUpsertion("ada", strength, ADAS.getBytes(UTF_8), SALT)))
                    .all()
                    .get();
            for (String name : List.of("ssl.keystore.password", "ssl.keystore.pasword")) {
                var edit = new AlterConfigOp(new ConfigEntry(name, MISTYPED), AlterConfigOp.OpType.SET);
                Map<ConfigResource, Collection<AlterConfigOp>> change =
                        Map.of(new ConfigResource(ConfigResource.Type.BROKER, ""), List.of(edit));
                assertThatThrownBy(admin.incrementalAlterConfigs(change).all()::get)
                        .hasMessageNotContaining(MISTYPED);
            }
            var node = new ConfigResource(ConfigResource.Type.BROKER, "1");
            ConfigEntry entry = admin.describeConfigs(List.of(node), new DescribeConfigsOptions().includeSynonyms(true))
                    .all()
                    .get()
                    .get(node)
                    .get("peer.ssl.keystore.password");
            assertThat(entry.isSensitive()).isTrue();
            assertThat(entry.value()).isNull();
            assertThat(entry.synonyms()).isNotEmpty().allMatch(synonym -> synonym.value() == null);
        }
    }

    private static Stream<byte[]> secrets(String token) throws Exception {
        Credential stored = Credential.ofPassword(ScramMechanism.SCRAM_SHA_256, ITERATIONS, SALT, ADAS);
        return Stream.concat(
                Stream.of("secret-of-", MISTYPED, "admin:" + ADMINS, "ada:" + ADAS, token.replaceFirst(".*\\.", ""))
                        .map(text -> text.getBytes(UTF_8)),
                Stream.of(
                        new ScramFormatter(ScramMechanism.SCRAM_SHA_256).saltedPassword(ADAS, SALT, ITERATIONS),
                        stored.storedKey().bytes(),
                        stored.serverKey().bytes()));
    }

    /** Of its beginning, since a dump may be cut short. */
    private static Stream<String> spellings(byte[] secret) {
        byte[] start = Arrays.copyOf(secret, 9);
        return Stream.of(
                new String(start, UTF_8),
                HexFormat.of().formatHex(start),
                Base64.getEncoder().encodeToString(start),
                Arrays.toString(start).replaceAll("[\\[\\]]", ""));
    }

    private static String basic(String name, String password) {
        return "Basic " + Base64.getEncoder().encodeToString((name + ":" + password).getBytes(UTF_8));
    }

    /** Gives the reply's body, which counts as told unless it issues a token. */
    private String send(int port, String call, String login) throws IOException {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream()
                    .write((call + " HTTP/1.0\r\nAuthorization: " + login + "\r\n\r\n").getBytes(UTF_8));
            String reply = new String(socket.getInputStream().readAllBytes(), UTF_8);
            if (!call.equals("POST /api/v1/tokens")) {
                told.add(reply);
            }
            return reply.substring(reply.indexOf("\r\n\r\n"));
        }
    }
}
