package dev.headrace.systemtests.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Processes;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only a real {@code ./headrace start} shows: signals, its two streams, and the classes that it loads. */
@Tag("heavy")
class StartProcessTest {
    private static final String LOG_LINE = "\\d{4}-\\S+Z INFO \\w+: .*";

    @TempDir
    Path directory;

    private final List<Process> nodes = new ArrayList<>();

    @AfterEach
    void killNodes() {
        nodes.forEach(Processes::kill);
    }

    @Test
    void aNodeStartsQuietlyFromTheArchiveAndLoadsNothingSpare() throws Exception {
        var command = start("--port", "0");
        command.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Xlog:class+load:file=classes");
        Process node = launch(command);
        assertThat(node.inputReader(UTF_8).readLine()).startsWith("Headrace ready");

        signal(node, "TERM");

        assertThat(node.waitFor()).isZero();
        assertThat(node.inputReader(UTF_8).readLine()).isNull();
        assertThat(log())
                .allMatch(line -> line.matches(LOG_LINE))
                .last()
                .asString()
                .endsWith("Stopped");
        List<String> classes = Files.readAllLines(directory.resolve("classes"));
        assertThat(classes)
                .filteredOn(line -> line.contains(" dev.headrace.server.Node "))
                .singleElement()
                .asString()
                .contains("shared objects file");
        assertThat(classes)
                .filteredOn(line ->
                        line.matches(".* (io.micrometer|com.fasterxml|dev.headrace.cli.(topic|group|storage))\\..*"))
                .isEmpty();
    }

    @Test
    void ctrlCStopsCleanly() throws Exception {
        var command = start("--port", "0");
        // A build that runs in a shell's background inherits an ignored SIGINT, which only GNU's env can restore.
        if (Processes.run(new ProcessBuilder("env", "--default-signal=INT", "true"), "")
                        .exitCode()
                == 0) {
            command.command().addAll(0, List.of("env", "--default-signal=INT"));
        }
        Process node = launch(command);
        assertThat(node.inputReader(UTF_8).readLine()).startsWith("Headrace ready");

        signal(node, "INT");

        assertThat(node.waitFor()).isZero();
        assertThat(log()).last().asString().endsWith("Stopped");
    }

    @Test
    void aSignalBeforeTheNodeStartsIsACleanStop() throws Exception {
        Path config = directory.resolve("config");
        Processes.run(new ProcessBuilder("mkfifo", config.toString()), "").requireSuccess();
        Process node = launch(start("--port", "0", "--config", config.toString()));

        // Opening a pipe waits for its reader, so the command is known to be reading its options.
        try (OutputStream unused = Files.newOutputStream(config)) {
            signal(node, "TERM");
        }

        assertThat(node.waitFor()).isZero();
    }

    @Test
    void aSignalWhileTheNodeStartsLeavesASoundDirectory() throws Exception {
        Process node = launch(start("--port", "0"));
        await().atMost(Processes.PATIENCE).until(() -> Files.exists(directory.resolve("data")));

        signal(node, "TERM");

        assertThat(node.waitFor()).isZero();
        assertThat(launch(start("--port", "0")).inputReader(UTF_8).readLine()).startsWith("Headrace ready");
    }

    @Test
    void aRefusedStartPrintsExactlyOneLine() throws Exception {
        try (var busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String port = Integer.toString(busy.getLocalPort());
            assertOneLine(start("--port", port, "--peer-port", "0", "--raft-port", "0"), 1, port);
            assertOneLine(start("--port", "0", "--raft-port", port), 1, "--raft-port");
        }
        assertOneLine(start("--port", "0", "--set", "num.partitons=2"), 2, "num.partitions");

        assertThat(launch(start("--port", "0")).inputReader(UTF_8).readLine()).startsWith("Headrace ready");
        assertOneLine(start("--port", "0"), 1, "locked");
    }

    private ProcessBuilder start(String... options) {
        var command = new ProcessBuilder(Checkout.root().resolve("headrace").toString(), "start")
                .directory(directory.toFile());
        command.command().addAll(List.of(options));
        command.environment().keySet().removeIf(name -> name.matches("HEADRACE_.*|JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS"));
        command.environment().put("JAVA_HOME", Checkout.javaHome().toString());
        command.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
        return command;
    }

    private Process launch(ProcessBuilder command) {
        Process node =
                Processes.start(command.redirectError(directory.resolve("log").toFile()));
        nodes.add(node);
        return node;
    }

    private List<String> log() throws IOException {
        return Files.readAllLines(directory.resolve("log"));
    }

    private static void signal(Process node, String name) {
        Processes.run(new ProcessBuilder("sh", "-c", "kill -s " + name + " " + node.pid()), "")
                .requireSuccess();
    }

    private static void assertOneLine(ProcessBuilder command, int exitCode, String cause) {
        var result = Processes.run(command, "");
        assertThat(result.stdout() + result.stderr()).hasLineCount(1).contains(cause);
        assertThat(result.exitCode()).isEqualTo(exitCode);
    }
}
