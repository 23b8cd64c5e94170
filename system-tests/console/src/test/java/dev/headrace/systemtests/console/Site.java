package dev.headrace.systemtests.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Running nodes, and what a test needs to set them up and to check on them. */
final class Site implements AutoCloseable {
    static final String ADMIN = "admin";
    static final String PASSWORD = "pässword <b>of</b> admin";
    static final Duration PATIENCE = Duration.ofSeconds(60);
    /** It would run, load something and break out of an attribute, if it were ever taken for markup. */
    static final String MARKUP = "\"'><img src=x onerror=alert(1)><script>alert(2)</script>&amp;";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final Cluster<HeadraceBroker> cluster;
    final Admin admin;
    final ApiDocument document;

    private final boolean requiresLogins;

    private Site(Cluster<HeadraceBroker> cluster, boolean requiresLogins) {
        this.cluster = cluster;
        this.requiresLogins = requiresLogins;
        try {
            cluster.start();
            document = new ApiDocument(send(0, null, "GET", "/openapi.json", "").body());
            admin = Admin.create(settings(Map.of()));
        } catch (RuntimeException | AssertionError e) {
            cluster.close();
            throw e;
        }
    }

    /** One node with no settings, as a new user starts it. */
    static Site ofOne() {
        return new Site(Cluster.lone(new HeadraceBroker(Map.of(), HeadraceBroker.TEST_JVM)), false);
    }

    /**
     * In three racks, and with logins. Unless it balances, no leader moves under a test. A starved node never passes for
     * dead, and a killed one does at once.
     */
    static Site ofThree(boolean balances) {
        Map<String, String> settings = Map.of(
                "offsets.topic.num.partitions",
                "3",
                "broker.session.timeout.ms",
                "60000",
                "balance.paused",
                "" + !balances,
                "auto.leader.rebalance.enable",
                "" + balances);
        String password = passwordFile().toString();
        Cluster<HeadraceBroker> cluster = Cluster.ofHeadrace(3, settings, HeadraceBroker.TEST_JVM);
        for (int i = 0; i < 3; i++) {
            cluster.nodes()
                    .get(i)
                    .addOptions("--admin-password-file", password, "--rack", "eu-west-" + "abc".charAt(i));
        }
        return new Site(cluster, true);
    }

    private static Path passwordFile() {
        try {
            return Files.writeString(Path.of("target", "admin.password").toAbsolutePath(), PASSWORD);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    HeadraceBroker node(int index) {
        return cluster.nodes().get(index);
    }

    Map<String, Object> settings(Map<String, ?> more) {
        var all = new HashMap<String, Object>(Map.of(
                "bootstrap.servers",
                cluster.bootstrap(),
                "security.protocol",
                requiresLogins ? "SASL_PLAINTEXT" : "PLAINTEXT",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"" + ADMIN
                        + "\" password=\"" + PASSWORD + "\";"));
        all.putAll(more);
        return all;
    }

    void createTopic(String name, int partitions) {
        admin.createTopics(List.of(new NewTopic(name, Optional.of(partitions), Optional.empty())))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    KafkaProducer<byte[], byte[]> producer() {
        return new KafkaProducer<>(settings(Map.of()), new ByteArraySerializer(), new ByteArraySerializer());
    }

    KafkaConsumer<byte[], byte[]> consumer(Map<String, ?> more) {
        Map<String, Object> all = settings(more);
        all.put("auto.offset.reset", "earliest");
        all.put("enable.auto.commit", "false");
        return new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** As admin, on the first node, and again while a coordinator moves. It must succeed, as the OpenAPI document says. */
    JsonNode call(String method, String path, String body) {
        HttpResponse<String> reply = await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .until(
                        () -> send(0, ADMIN + ":" + PASSWORD, method, path, body.replace('\'', '"')),
                        each -> each.statusCode() != 503);
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        assertThat(document.faults(method, reply.uri().getRawPath(), 200, reply.body()))
                .isEmpty();
        return ApiDocument.parse(reply.body());
    }

    JsonNode get(String path) {
        return call("GET", path, "");
    }

    HttpResponse<String> send(int node, String login, String method, String path, String body) {
        var request = HttpRequest.newBuilder(URI.create("http://" + node(node).bootstrap() + "/api/v1" + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .header("Content-Type", "application/json");
        if (login != null) {
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
        }
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    static String escaped(String name) {
        return URLEncoder.encode(name, UTF_8).replace("+", "%20");
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        cluster.close();
    }
}
