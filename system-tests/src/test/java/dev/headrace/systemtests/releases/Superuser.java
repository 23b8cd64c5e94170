package dev.headrace.systemtests.releases;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.systemtests.fixtures.Patience;
import dev.headrace.systemtests.fixtures.WireTopic;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.WireClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.security.scram.ScramLoginModule;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Clients of one node that are logged in as its admin. JSON is written with single quotes. */
final class Superuser implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    final Admin admin;
    final WireClient wire;
    private final Broker node;
    private final String password;

    Superuser(Broker node, String password) {
        this.node = node;
        this.password = password;
        wire = new WireClient(node);
        wire.call(new SaslHandshakeRequestData().setMechanism("PLAIN"), 1);
        var login = new SaslAuthenticateRequestData().setAuthBytes(("\0admin\0" + password).getBytes(UTF_8));
        assertThat(wire.call(login, 2, SaslAuthenticateResponseData.class).errorCode())
                .as("admin's login")
                .isZero();
        admin = Admin.create(settings(Map.of()));
    }

    static Map<String, Object> login(Broker node, String mechanism, String user, String password) {
        return new HashMap<>(Map.of(
                "bootstrap.servers",
                node.bootstrap(),
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                mechanism,
                "sasl.jaas.config",
                "%s required username='%s' password='%s';"
                        .formatted(ScramLoginModule.class.getName(), user, password)));
    }

    private Map<String, Object> settings(Map<String, ?> more) {
        Map<String, Object> all = login(node, "SCRAM-SHA-256", "admin", password);
        all.putAll(more);
        return all;
    }

    KafkaProducer<String, String> producer(Map<String, ?> more) {
        return new KafkaProducer<>(settings(more), new StringSerializer(), new StringSerializer());
    }

    KafkaConsumer<String, String> consumer(Map<String, ?> more) {
        return new KafkaConsumer<>(settings(more), new StringDeserializer(), new StringDeserializer());
    }

    /** Waits until this node leads the topic's first partition. */
    WireTopic topic(String name) {
        Uuid id = eventually("the topic " + name)
                .ignoreException(ExecutionException.class)
                .until(() -> admin.describeTopics(List.of(name)).allTopicNames().get(), found -> true)
                .get(name)
                .topicId();
        var topic = new WireTopic(wire, name, id);
        eventually("a leader of " + name)
                .until(() ->
                        !(Errors.forCode(topic.fetch(0, 0).errorCode()).exception() instanceof RetriableException));
        return topic;
    }

    JsonNode get(String path) {
        return call("GET", path, "");
    }

    /** A call that must succeed. It is repeated while the node or a coordinator is not ready. */
    JsonNode call(String method, String path, String body) {
        String basic = "Basic " + Base64.getEncoder().encodeToString(("admin:" + password).getBytes(UTF_8));
        HttpResponse<String> reply =
                eventually(path).until(() -> send(method, path, body, basic), each -> each.statusCode() != 503);
        assertThat(reply.statusCode())
                .as("%s %s: %s", method, path, reply.body())
                .isEqualTo(200);
        return parse(reply.body());
    }

    HttpResponse<String> whoIs(String token) throws IOException, InterruptedException {
        return send("GET", "/whoami", "", "Bearer " + token);
    }

    private HttpResponse<String> send(String method, String path, String body, String authorization)
            throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(URI.create("http://" + node.bootstrap() + "/api/v1" + path))
                .header("Authorization", authorization)
                .header("Content-Type", "application/json")
                .header("User-Agent", "operator")
                .timeout(Patience.LIMIT)
                .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')));
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    /** Later releases may add names to a reply, so it need only have the expected ones. Lists are in any order. */
    void expect(String path, String expected) {
        JsonNode reply = get(path);
        assertThat(has(reply, parse(expected.replace('\'', '"'))))
                .withFailMessage("%s gave%n%s%nwhich lacks some of%n%s", path, reply, expected)
                .isTrue();
    }

    private static boolean has(JsonNode actual, JsonNode expected) {
        if (expected.isObject()) {
            return expected.properties().stream().allMatch(field -> has(actual.path(field.getKey()), field.getValue()));
        }
        if (expected.isArray()) {
            return actual.isArray()
                    && actual.size() == expected.size()
                    && expected.valueStream()
                            .allMatch(item -> actual.valueStream().anyMatch(each -> has(each, item)));
        }
        return expected.equals(actual);
    }

    private static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        wire.close();
    }
}
