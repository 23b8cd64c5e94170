package dev.headrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A real node, run by {@code headrace start} in this JVM. */
final class StartedNode implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(2);

    final String server;
    private final Cli start;
    private final CompletableFuture<Integer> exitCode;

    StartedNode(Path dataDir) {
        this(new Cli("start --port 0 --cluster-name staging --data-dir", dataDir));
    }

    StartedNode(Cli start) {
        this.start = start;
        this.exitCode = start.runInBackground();
        await().atMost(PATIENCE).until(() -> exitCode.isDone() || start.out().endsWith("\n"));
        assertThat(start.out())
                .as(start.err())
                .matches(
                        "Headrace ready: clients connect to (\\S+:\\d+), the console is at http://\\1/, add a node with:"
                                + " headrace start --join \\S+:\\d+ .*--port (\\d+) --data-dir data-\\2\n");
        this.server = start.out().replaceAll("(?s).*connect to (\\S+),.*", "$1");
    }

    Cli cli(String words, Object... more) {
        return new Cli(words, more).with("--server", server, "--timeout", PATIENCE.toSeconds());
    }

    String get(String path) throws IOException, InterruptedException {
        return succeed(path, HttpRequest.newBuilder());
    }

    void put(String path, String json) throws IOException, InterruptedException {
        succeed(
                path,
                HttpRequest.newBuilder()
                        .header("Content-Type", "application/json")
                        .PUT(HttpRequest.BodyPublishers.ofString(json)));
    }

    private String succeed(String path, HttpRequest.Builder request) throws IOException, InterruptedException {
        request.uri(URI.create("http://" + server + path)).version(HttpClient.Version.HTTP_1_1);
        var reply = HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
        assertThat(reply.statusCode()).as(reply.body()).isBetween(200, 299);
        return reply.body();
    }

    Map<String, Object> clientConfig() {
        return Map.of("bootstrap.servers", server);
    }

    @Override
    public void close() {
        start.stop.request();
        assertThat(exitCode.join()).isZero();
    }
}
