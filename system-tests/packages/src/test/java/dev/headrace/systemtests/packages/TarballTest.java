package dev.headrace.systemtests.packages;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Ports;
import dev.headrace.systemtests.harness.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("packages")
class TarballTest {
    @AutoClose
    private final Installation installed = new Installation();

    @AutoClose
    private final Ports ports = new Ports();

    private final String port = Integer.toString(ports.reserve());
    private final Map<String, String> freePorts = Map.of(
            "HEADRACE_PORT", port,
            "HEADRACE_PEER_PORT", Integer.toString(ports.reserve()),
            "HEADRACE_RAFT_PORT", Integer.toString(ports.reserve()));

    TarballTest() throws IOException {}

    /** This one, and those that scripts/package-tests has found. */
    static Stream<String> jdks() {
        return Stream.concat(
                Stream.of(Checkout.javaHome().toString()),
                Stream.of(System.getProperty("packages.jdks", "").split(":")).filter(path -> !path.isEmpty()));
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void theQuickStartRunsAndPreparesFastStarts(String jdk) throws Exception {
        installed.giveToUser();
        var variables = new HashMap<>(freePorts);
        variables.put("JAVA_HOME", jdk);
        var node = installed.start(installed.headrace(variables, List.of("start")));
        node.awaitReady();

        quickStart(arguments -> installed.headrace(variables, arguments));

        assertThat(node.stop()).isZero();
        assertThat(node.log()).doesNotContain("WARNING", "ERROR");
        assertThat(installed.home.resolve("lib")).isDirectoryContaining("glob:**.jsa");
    }

    @Test
    void theRunnableJarNeedsNothingBesideIt() throws Exception {
        Path jar = Files.copy(Checkout.packaged("dist", "headrace", ".jar"), installed.work.resolve("headrace.jar"));
        Function<List<String>, ProcessBuilder> java = arguments -> installed.command(
                freePorts,
                Stream.concat(Stream.of(Checkout.java().toString(), "-jar", jar.toString()), arguments.stream())
                        .toList());
        var node = installed.start(java.apply(List.of("start")));
        node.awaitReady();

        quickStart(java);

        assertThat(Processes.run(java.apply(List.of("--version")), "").requireSuccess())
                .matches("Headrace \\d\\S+\n");
        assertThat(node.stop()).isZero();
    }

    @Test
    void theSystemdUnitStartsAReadOnlyInstallationThatCanLogJson() throws Exception {
        installed.makeReadOnly();
        Map<String, String> unit = new HashMap<>();
        for (String line : Files.readAllLines(installed.home.resolve("systemd/headrace.service"))) {
            String[] parts = line.split("=", 2);
            unit.put(parts[0], parts[parts.length - 1]);
        }
        String[] variable = unit.get("Environment").split("=", 2);
        Path state = installed.work.resolve("state");
        var variables = new HashMap<>(freePorts);
        variables.put(variable[0], variable[1].replace("/var/lib/" + unit.get("StateDirectory"), state.toString()));
        variables.put("HEADRACE_LOG_FORMAT", "json");
        List<String> words = Stream.of(unit.get("ExecStart").split(" "))
                .map(word -> word.replace("/opt/headrace", installed.home.toString()))
                .toList();
        assertThat(variables.get(variable[0])).isEqualTo(state.toString());

        var node = installed.start(installed.command(variables, words));
        node.awaitReady();

        assertThat(node.stop()).isZero();
        assertThat(state).isNotEmptyDirectory();
        assertThat(node.log().lines().filter(line -> !line.startsWith("Headrace ready")))
                .isNotEmpty()
                .allSatisfy(line -> assertThat(new ObjectMapper().readTree(line).has("message"))
                        .isTrue());
    }

    /** The README's, on this test's port. */
    private void quickStart(Function<List<String>, ProcessBuilder> headrace) {
        String server = "--server=127.0.0.1:" + port;
        String large = "{\"amount\": 150}\n";
        Processes.run(headrace.apply(List.of("topic", "create", "orders", "--partitions", "4", server)), "")
                .requireSuccess();
        Processes.run(headrace.apply(List.of("topic", "produce", "orders", server)), "hello\n" + large)
                .requireSuccess();
        List<String> view =
                List.of("view", "create", "large", "--source", "orders", "--where", "value.amount > 100", server);
        Processes.run(headrace.apply(view), "").requireSuccess();

        var read =
                Processes.run(headrace.apply(List.of("topic", "consume", "large", "--from", "earliest", server)), "");

        assertThat(read.requireSuccess()).isEqualTo(large);
    }
}
