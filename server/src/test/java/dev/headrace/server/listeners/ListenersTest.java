package dev.headrace.server.listeners;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.headrace.cluster.Endpoint;
import dev.headrace.server.Node;
import dev.headrace.server.NodeConfig;
import dev.headrace.server.StartupException;
import dev.headrace.server.tls.Certified;
import dev.headrace.server.tls.Pem;
import dev.headrace.server.tls.TestCertificates;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** One node with a listener of every kind. Naming cipher suites gives "jdk" Java's TLS in place of BoringSSL. */
class ListenersTest {
    private static final String HOST = "127.0.0.1";
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String PASSWORD = "open-sesame";
    private static final Logger SERVER_LOG = (Logger) LoggerFactory.getLogger("dev.headrace.server");
    private static final List<String> LOGGED = new CopyOnWriteArrayList<>();
    private static final AppenderBase<ILoggingEvent> RECORDER = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            LOGGED.add(event.getFormattedMessage());
        }
    };

    @TempDir
    static Path directory;

    private static TestCertificates authority;
    private static Certified alice;
    private static Path renewed;
    private static Node node;

    @BeforeAll
    static void start() throws Exception {
        RECORDER.start();
        SERVER_LOG.setLevel(Level.INFO);
        SERVER_LOG.setAdditive(false);
        SERVER_LOG.addAppender(RECORDER);
        authority = new TestCertificates(directory, "authority");
        alice = authority.issue("CN=alice,O=Acme");
        renewed = authority.writePem("renewed", authority.issue("CN=first"));
        Path store = authority.writePkcs12("node", authority.issue("CN=node"), PASSWORD);
        node = Node.start(NodeConfig.builder()
                .dataDir(directory.resolve("data"))
                .port(0)
                .set("ssl.keystore.location", store.toString())
                .set("ssl.keystore.password", PASSWORD)
                .set("ssl.truststore.location", authority.authorityFile().toString())
                .set("ssl.principal.mapping.rules", "RULE:^CN=(.*),O=Acme$/$1/")
                .listener(ListenerOption.of("plain", 0).withTls(false))
                .listener(ListenerOption.of("nat", 0)
                        .withTls(false)
                        .withHttp(false)
                        .advertising(new Endpoint("localhost", 0)))
                .listener(ListenerOption.of("mutual", 0))
                .set("listener.name.mutual.ssl.client.auth", "required")
                .listener(ListenerOption.of("jdk", 0))
                .set("listener.name.jdk.ssl.client.auth", "required")
                .set("listener.name.jdk.ssl.cipher.suites", "TLS_AES_128_GCM_SHA256")
                .listener(ListenerOption.of("renewed", 0))
                .set("listener.name.renewed.ssl.keystore.location", renewed.toString())
                .set("listener.name.renewed.ssl.client.auth", "requested")
                .build());
    }

    @AfterAll
    static void stop() {
        node.close();
        SERVER_LOG.setLevel(null);
        SERVER_LOG.setAdditive(true);
        SERVER_LOG.detachAppender(RECORDER);
        assertThat(LOGGED).noneMatch(line -> line.contains(PASSWORD) || line.contains("This is a bug"));
    }

    private static Map<String, Object> client(String listener, String protocol) {
        Map<String, Object> settings = new HashMap<>(authority.clientSettings());
        settings.put("bootstrap.servers", HOST + ":" + port(listener));
        settings.put("security.protocol", protocol);
        settings.put("ssl.keystore.type", "PEM");
        settings.put("ssl.keystore.key", Pem.of(alice.key()));
        settings.put("ssl.keystore.certificate.chain", Pem.of(alice.chain()));
        return settings;
    }

    private static int port(String listener) {
        return node.clientAddress(listener).port();
    }

    private static Socket plain(String listener) throws IOException {
        return new Socket(InetAddress.getLoopbackAddress(), port(listener));
    }

    private static SSLSocket secure(String listener, Certified own) throws IOException {
        return (SSLSocket) authority.clientContext(own).getSocketFactory().createSocket(HOST, port(listener));
    }

    /** Empty if the node closes the connection without a reply. */
    private static String get(Socket connection, String path) throws IOException {
        try (connection) {
            String request = "GET " + path + " HTTP/1.1\r\nHost: " + HOST + "\r\nConnection: close\r\n\r\n";
            connection.getOutputStream().write(request.getBytes(UTF_8));
            return new String(connection.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private static void awaitLogged(String... words) {
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(10))
                .untilAsserted(() ->
                        assertThat(LOGGED).anySatisfy(line -> assertThat(line).contains(words)));
    }

    private static void assertTurnedAway(String listener, Certified own, String reason) {
        try {
            assertThat(get(secure(listener, own), "/healthz")).isEmpty();
        } catch (IOException alertOrReset) {
            // In TLS 1.3 a client has finished its handshake by then, so it may learn of it in either way.
        }
        awaitLogged(listener + " listener's", reason);
    }

    @ParameterizedTest
    @ValueSource(strings = {"default", "jdk"})
    void recordsOfEverySizeComeBackOverTls(String listener) {
        var random = new Random(1);
        List<byte[]> sent = new ArrayList<>();
        try (var producer =
                new KafkaProducer<>(client(listener, "SSL"), new ByteArraySerializer(), new ByteArraySerializer())) {
            for (int size : new int[] {0, 1, 9_000, 16_384, 131_072, 900_000, 5, 900_000, 700_000}) {
                byte[] value = new byte[size];
                random.nextBytes(value);
                sent.add(value);
                var unused = producer.send(new ProducerRecord<>(listener, 0, null, value));
            }
        }

        List<byte[]> read = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(
                client(listener, "SSL"), new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(List.of(new TopicPartition(listener, 0)));
            consumer.seek(new TopicPartition(listener, 0), 0);
            await().atMost(PATIENCE).pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(300)).forEach(record -> read.add(record.value()));
                return read.size() >= sent.size();
            });
        }
        assertThat(read).containsExactlyElementsOf(sent);
    }

    @Test
    void clientsAreToldTheAddressOfTheListenerThatTheyCameThrough() throws Exception {
        try (Admin admin = Admin.create(client("nat", "PLAINTEXT"))) {
            assertThat(admin.describeCluster().nodes().get())
                    .extracting(each -> each.host() + ":" + each.port())
                    .containsExactly("localhost:" + port("nat"));
        }
    }

    @Test
    void httpIsServedAsItsListenerSays() throws Exception {
        assertThat(get(secure("default", null), "/healthz")).startsWith("HTTP/1.1 200");
        assertThat(get(secure("renewed", null), "/healthz")).startsWith("HTTP/1.1 200");
        assertThat(get(plain("plain"), "/healthz")).startsWith("HTTP/1.1 200");
        assertThat(firstReply("default")).startsWith("HTTP/1.1 400").contains("TLS_REQUIRED", "https://");
        assertThat(firstReply("nat")).startsWith("HTTP/1.1 400").contains("HTTP_OFF");
    }

    /** Without waiting for the node to close, which it leaves to the client at first. */
    private static String firstReply(String listener) throws IOException {
        try (Socket socket = plain(listener)) {
            socket.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
            socket.shutdownOutput();
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mutual", "jdk", "renewed"})
    void aCertificateSaysWhoMadeAChange(String listener) throws Exception {
        String name = "user-of-" + listener;
        Certified own = authority.issue("CN=" + name + ",O=Acme");
        Map<String, Object> settings = client(listener, "SSL");
        settings.put("ssl.keystore.key", Pem.of(own.key()));
        settings.put("ssl.keystore.certificate.chain", Pem.of(own.chain()));
        try (Admin admin = Admin.create(settings)) {
            admin.createTopics(List.of(new NewTopic("by-" + listener, 1, (short) 1)))
                    .all()
                    .get();
        }

        assertThat(get(secure(listener, own), "/api/v1/audit")).contains("User:" + name + "\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mutual", "jdk"})
    void aClientWithoutAGoodCertificateIsTurnedAway(String listener) {
        Instant now = Instant.now();
        var namesake = new TestCertificates(directory.resolve("namesake"), "authority");

        assertTurnedAway(listener, null, "it showed no certificate");
        assertTurnedAway(listener, namesake.issue("CN=alice,O=Acme"), "from no authority");
        assertTurnedAway(
                listener,
                authority.issue("CN=alice,O=Acme", now.minusSeconds(90), now.minusSeconds(30)),
                "has expired");
        assertTurnedAway(listener, authority.issue("CN=bob"), "no rule of ssl.principal.mapping.rules");
    }

    @Test
    void aClientThatDistrustsTheNodeIsNamedAsSuch() throws Exception {
        var other = new TestCertificates(directory, "other");
        try (Socket underneath = plain("default")) {
            var socket = (SSLSocket)
                    other.clientContext(null).getSocketFactory().createSocket(underneath, HOST, port("default"), false);
            assertThatThrownBy(socket::startHandshake).isInstanceOf(SSLException.class);
            awaitLogged("does not accept this node's certificate");
        }
    }

    @Test
    void aClientOfTheWrongKindIsToldApart() throws Exception {
        try (Admin admin = Admin.create(client("plain", "SSL"))) {
            assertThatThrownBy(admin.describeCluster().nodes()::get)
                    .rootCause()
                    .hasMessageContaining("plaintext connection?");
        }
        awaitLogged("plain listener's", "it speaks TLS to a plaintext port");

        Admin admin = Admin.create(client("default", "PLAINTEXT"));
        awaitLogged("default listener's", "it speaks plaintext to a TLS port", "security.protocol");
        admin.close(Duration.ZERO);
    }

    @Test
    void aRenewedCertificateIsTakenUpAndAHalfWrittenOneIsNot() throws Exception {
        Certificate first = presented();
        try (SSLSocket open = secure("renewed", null)) {
            open.startHandshake();
            Certified second = authority.issue("CN=second");
            String text = Pem.of(second.key()) + Pem.of(second.chain());

            Files.writeString(renewed, text.substring(0, text.length() - 100));
            awaitLogged("Did not reload", "listener renewed", "cut short");
            assertThat(presented()).isEqualTo(first);
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(get(plain("plain"), "/metrics"))
                            .contains("headrace_tls_reload_failing{use=\"listener:renewed\"} 1"));

            Files.writeString(renewed, text);
            await().atMost(PATIENCE).until(() -> presented().equals(second.certificate()));
            assertThat(get(open, "/healthz")).startsWith("HTTP/1.1 200");
        }
    }

    private static Certificate presented() throws IOException {
        try (SSLSocket socket = secure("renewed", null)) {
            return socket.getSession().getPeerCertificates()[0];
        }
    }

    @Test
    void thePasswordIsNeverShown() throws Exception {
        var self = new ConfigResource(ConfigResource.Type.BROKER, Integer.toString(node.id()));
        try (Admin admin = Admin.create(client("default", "SSL"))) {
            ConfigEntry entry =
                    admin.describeConfigs(List.of(self)).all().get().get(self).get("ssl.keystore.password");
            assertThat(entry.isSensitive()).isTrue();
            assertThat(entry.value()).isNull();
        }
    }

    @Test
    void aNodeWithBadFilesDoesNotStart() throws Exception {
        NodeConfig config = NodeConfig.builder()
                .dataDir(directory.resolve("unused"))
                .port(0)
                .set("ssl.keystore.location", directory.resolve("node.p12").toString())
                .set("ssl.keystore.password", "barley")
                .build();

        assertThatThrownBy(() -> Node.start(config))
                .isInstanceOf(StartupException.class)
                .hasMessageEndingWith("node.p12; correct ssl.keystore.password");
        assertThat(config.dataDir()).doesNotExist();
    }
}
