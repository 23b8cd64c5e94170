package dev.headrace.systemtests.ecosystem;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.systemtests.harness.KafkaTools;
import dev.headrace.systemtests.harness.Ports;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** What {@code connect-distributed.sh} starts. */
final class ConnectWorker implements AutoCloseable {
    private static final Duration RETRY = Duration.ofMillis(500);

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final Ports ports = new Ports();
    private final String address = Ports.LOOPBACK + ":" + ports.reserve();
    private final Site site;
    private final Application process;

    ConnectWorker(Site site, String name, Recipe recipe, Path directory) throws IOException {
        this.site = site;
        Path settings = Files.writeString(directory.resolve(name + ".properties"), recipe.workerSettings(address));
        process = site.start(name, KafkaTools.connectWorker(settings));
    }

    void awaitReady() {
        get("/health");
    }

    JsonNode get(String path) {
        return call(request(path).build());
    }

    void put(String path, String json) {
        call(request(path)
                .header("Content-Type", "application/json")
                .PUT(HttpRequest.BodyPublishers.ofString(json))
                .build());
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://" + address + path)).timeout(Duration.ofMinutes(2));
    }

    /** A worker turns calls away while it starts or rebalances. */
    private JsonNode call(HttpRequest request) {
        return site.await(request + " succeeds")
                .pollInterval(RETRY)
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> attempt(request), reply -> !reply.isMissingNode());
    }

    private JsonNode attempt(HttpRequest request) throws IOException, InterruptedException {
        HttpResponse<String> reply = http.send(request, HttpResponse.BodyHandlers.ofString());
        if (reply.statusCode() == HttpURLConnection.HTTP_BAD_REQUEST) {
            throw new AssertionError(request + " was refused: " + reply.body());
        }
        if (reply.statusCode() >= HttpURLConnection.HTTP_MULT_CHOICE) {
            throw new IOException(reply.statusCode() + " " + reply.body());
        }
        return new ObjectMapper().readTree(reply.body());
    }

    @Override
    public void close() {
        process.kill();
        ports.close();
    }
}
