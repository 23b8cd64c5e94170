package dev.headrace.server.steering;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** The routes of one group, on one node. Bodies are written with single quotes. */
record GroupCalls(int port, String group) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    JsonNode post(String verb, String body) {
        return succeed("POST", "/" + verb, body);
    }

    JsonNode describe() {
        return succeed("GET", "", "");
    }

    JsonNode succeed(String method, String path, String body) {
        JsonNode reply = call(method, path, body);
        assertThat(reply.has("code")).as("%s", reply).isFalse();
        return reply;
    }

    /** The reply, or the problem. With no group, the path follows {@code /groups}. */
    JsonNode call(String method, String path, String body) {
        String url = "http://127.0.0.1:" + port + "/api/v1/groups" + (group.isEmpty() ? "" : "/" + group) + path;
        HttpRequest request = HttpRequest.newBuilder(URI.create(url))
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
