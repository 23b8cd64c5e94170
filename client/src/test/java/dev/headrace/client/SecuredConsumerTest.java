package dev.headrace.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headrace.server.SecuredNode;
import dev.headrace.server.TestCluster;
import dev.headrace.server.tls.Pem;
import dev.headrace.server.tls.TestCertificates;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The library against a node that requires TLS and logins. */
@Tag("heavy")
class SecuredConsumerTest {
    private static final TopicPartition PARTITION = new TopicPartition("orders", 0);
    private static final AtomicBoolean NEXT_TOKEN_IS_SPENT = new AtomicBoolean();

    private static Path directory;
    private static SecuredNode node;

    @BeforeAll
    static void start(@TempDir Path temporary) throws Exception {
        directory = temporary;
        node = new SecuredNode(directory);
        node.admin()
                .createTopics(List.of(new NewTopic("orders", 1, (short) 1)))
                .all()
                .get();
        try (var producer = new KafkaProducer<>(node.adminSettings(), new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>("orders", "a")).get();
        }
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void aMemberWithAPasswordReadsAndCommits() {
        try (var consumer = consumer(Map.of())) {
            readAndCommit(consumer);
        }
    }

    @Test
    void aPasswordBuysATokenAndAnotherOnceThatIsRevoked() {
        Settings settings = Settings.parse(settings(Map.of()));
        try (var threads = new Threads("revoked", settings.security().loadTls());
                Login login = settings.security().newLogin(new SystemClock(), threads.background())) {
            var nodes = new Nodes(threads.http(), settings.bootstrap(), login);
            String first = awaitToken(login, nodes);

            nodes.call("POST", "/api/v1/tokens/revoke", Map.of(), 60_000);

            assertThat(nodes.call("GET", "/api/v1/whoami", Map.of(), 60_000).text("principal"))
                    .isEqualTo("User:admin");
            assertThat(awaitToken(login, nodes)).isNotEqualTo(first);
        }
    }

    @Test
    void aProvidersTokenThatIsRefusedIsReplaced() {
        try (var consumer = consumer(Map.of(
                "sasl.mechanism",
                "OAUTHBEARER",
                "sasl.jaas.config",
                OAuthBearerLoginModule.class.getName() + " required;",
                "sasl.login.callback.handler.class",
                FromProvider.class))) {
            NEXT_TOKEN_IS_SPENT.set(true);
            readAndCommit(consumer);
            assertThat(NEXT_TOKEN_IS_SPENT).isFalse();
        }
    }

    @Test
    void aClientCertificateMayBeInAStoreOrInTheSettings() {
        var own = node.authority().issue("CN=" + SecuredNode.OUTSIDER);
        for (Map<String, String> keys : List.of(
                Map.of(
                        "security.protocol", "SSL",
                        "ssl.keystore.type", "PKCS12",
                        "ssl.keystore.location",
                                node.authority()
                                        .writePkcs12("own", own, "sealed")
                                        .toString(),
                        "ssl.keystore.password", "sealed"),
                Map.of(
                        "security.protocol",
                        "SSL",
                        "ssl.keystore.type",
                        "PEM",
                        "ssl.keystore.key",
                        Pem.of(own.key()),
                        "ssl.keystore.certificate.chain",
                        Pem.of(own.chain())))) {
            try (var consumer = consumer(keys)) {
                readAndCommit(consumer);
            }
        }
    }

    @Test
    void aMissingOrWrongLoginAndAnUntrustedNodeEndTheJoin() {
        String other = new TestCertificates(directory, "other").authorityFile().toString();
        Map.of(
                        Map.of("security.protocol", "SSL"), "LOGIN_REQUIRED",
                        Map.of("sasl.jaas.config", SecuredNode.jaas("nobody", "hunter2")), "LOGIN_FAILED",
                        Map.of("ssl.truststore.location", other), "UNTRUSTED_CERTIFICATE")
                .forEach((changes, code) -> {
                    try (var consumer = consumer(changes)) {
                        assertThatThrownBy(() -> consumer.join(JoinOptions.topics("orders")))
                                .hasMessageNotContaining("hunter2")
                                .isInstanceOfSatisfying(
                                        JoinRefusedException.class,
                                        e -> assertThat(e.code()).isEqualTo(code));
                    }
                });
    }

    @Test
    void settingsThatHttpCannotHonourAreRefused() {
        Map.of("ssl.endpoint.identification.algorithm", "", "sasl.mechanism", "GSSAPI")
                .forEach((name, value) -> assertThatThrownBy(() -> consumer(Map.of(name, value)))
                        .isInstanceOf(ConfigException.class)
                        .hasMessageContaining(name));
    }

    private static String awaitToken(Login login, Nodes nodes) {
        return await().atMost(TestCluster.PATIENCE)
                .until(() -> login.authorization(nodes, 60_000), header -> header.startsWith("Bearer "));
    }

    private static void readAndCommit(ClaimedConsumer<String, String> consumer) {
        consumer.join(JoinOptions.topics("orders"));
        consumer.claim(PARTITION);
        await().atMost(TestCluster.PATIENCE)
                .pollInSameThread()
                .until(() -> !consumer.poll(Duration.ofMillis(100)).isEmpty());
        consumer.commit();
        assertThat(consumer.progress().get(0).committedOffset()).hasValue(1);
    }

    private static ClaimedConsumer<String, String> consumer(Map<String, ?> changes) {
        return new ClaimedConsumer<>(settings(changes), new StringDeserializer(), new StringDeserializer());
    }

    private static Map<String, Object> settings(Map<String, ?> changes) {
        var settings = new HashMap<>(node.adminSettings());
        settings.put("group.id", UUID.randomUUID().toString());
        settings.putAll(changes);
        return settings;
    }

    private record Jwt(String value, long lifetimeMs, String principalName, Long startTimeMs, Set<String> scope)
            implements OAuthBearerToken {}

    /** It says that every token is good for an hour. */
    public static final class FromProvider implements AuthenticateCallbackHandler {
        @Override
        public void configure(Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> entries) {}

        @Override
        public void handle(Callback[] callbacks) throws UnsupportedCallbackException {
            if (!(callbacks[0] instanceof OAuthBearerTokenCallback wanted)) {
                throw new UnsupportedCallbackException(callbacks[0]);
            }
            long endMs = System.currentTimeMillis() + 3_600_000;
            String text =
                    node.provider().token(SecuredNode.OUTSIDER, NEXT_TOKEN_IS_SPENT.getAndSet(false) ? 1_000 : endMs);
            wanted.token(new Jwt(text, endMs, SecuredNode.OUTSIDER, null, Set.of()));
        }

        @Override
        public void close() {}
    }
}
