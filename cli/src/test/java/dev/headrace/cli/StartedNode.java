package dev.headrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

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
                .matches("Headrace ready: clients connect to (\\S+:\\d+), HTTP at http://\\1/, add a node with:"
                        + " headrace start --join \\S+:\\d+ .*--port (\\d+) --data-dir data-\\2\n");
        this.server = start.out().replaceAll("(?s).*connect to (\\S+),.*", "$1");
    }

    Cli cli(String words, Object... more) {
        return new Cli(words, more).with("--server", server, "--timeout", PATIENCE.toSeconds());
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
