package dev.headrace.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** The HTTP API of one node, with no login. Bodies are written with single quotes. */
public record ApiCalls(int port) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public JsonNode succeed(String method, String path, String body) {
        JsonNode reply = call(method, path, body);
        assertThat(reply.has("code")).as("%s", reply).isFalse();
        return reply;
    }

    /** Its status, code and detail. */
    public String refusal(String method, String path, String body) {
        JsonNode reply = call(method, path, body);
        assertThat(reply.has("code")).as("%s", reply).isTrue();
        return reply.get("status") + " " + reply.get("code").asText() + " "
                + reply.get("detail").asText();
    }

    /** The reply, or the problem. As the manual says, it asks again while a coordinator loads or moves. */
    public JsonNode call(String method, String path, String body) {
        return await().atMost(TestCluster.PATIENCE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .until(
                        () -> send(method, path, body),
                        reply -> !reply.path("code").asText().contains("COORDINATOR"));
    }

    private JsonNode send(String method, String path, String body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/api/v1" + path))
                .header("Content-Type", "application/json")
                .header("User-Agent", "operator")
                .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                .build();
        try {
            return new ObjectMapper()
                    .readTree(HTTP.send(request, HttpResponse.BodyHandlers.ofString())
                            .body());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
