package dev.headrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StartTest {
    @TempDir
    Path directory;

    @Test
    void theCommandLineBeatsVariablesWhichBeatTheFile() throws Exception {
        Path file =
                Files.writeString(directory.resolve("node.properties"), """
                port=0
                data-dir=%s
                cluster-name=from-file
                log.retention.bytes=1
                log.segment.bytes=2000001
                num.partitions=7
                """.formatted(directory.resolve("data dir")));
        var start = new Cli("start --set log.retention.bytes=3")
                .environment(Map.of(
                        "HEADRACE_CONFIG", file.toString(),
                        "HEADRACE_CLUSTER_NAME", "from-variable",
                        "HEADRACE_PORT", "tcp://10.0.0.7:9092",
                        "HEADRACE_SET_LOG_RETENTION_BYTES", "2",
                        "HEADRACE_SET_LOG_SEGMENT_BYTES", "2000002"));

        try (var node = new StartedNode(start)) {
            assertThat(node.cli("topic create t").succeeds()).contains("7 partitions");
            assertThat(node.cli("topic describe t").succeeds())
                    .containsPattern("retention.bytes +3 +cluster")
                    .containsPattern("segment.bytes +2000002 +cluster");
            assertThat(node.cli("topic delete t --cluster other").fails(1)).contains("'from-variable'");
        }
        assertThat(directory.resolve("data dir")).isNotEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--prot 1                   | Did you mean --port?",
                "--ops-port ninety          | --ops-port is 'ninety'",
                "--ops-port 70000           | from 1 to 65535",
                "--set num.partitons=3      | did you mean num.partitions?",
                "--set num.partitions=many  | num.partitions",
                "--bind 0.0.0.0             | add --insecure",
                "--bind 127.0.0.1:9092      | the port with --port",
                "--advertise 0.0.0.0        | nothing that others can connect to",
                "--advertise PLAINTEXT://a:1| not an address",
                "--config no-such-file      | does not exist",
            })
    void aMistakeIsOneLineAndLeavesNothingBehind(String option, String expected) {
        var start = new Cli("start --port 0 " + option, "--data-dir", directory.resolve("data"));
        // If the mistake went unnoticed, this keeps a node from starting.
        start.stop.request();

        assertThat(start.fails(2)).contains(expected);
        assertThat(directory).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"--port", "--port 0 --peer-port", "--port 0 --raft-port", "--port 0 --ops-port"})
    void aBusyPortNamesItsOption(String options) throws Exception {
        try (var busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var start = new Cli("start " + options, busy.getLocalPort(), "--data-dir", directory)
                    .environment(Map.of("HEADRACE_PEER_PORT", "0", "HEADRACE_RAFT_PORT", "0"));

            assertThat(start.fails(1))
                    .contains(":" + busy.getLocalPort(), options.substring(options.lastIndexOf("--")));
        }
    }
}
