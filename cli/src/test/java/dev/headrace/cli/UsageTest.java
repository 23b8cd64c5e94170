package dev.headrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "start",
                "completion",
                "topic create",
                "topic list",
                "topic describe",
                "topic alter",
                "topic delete",
                "topic produce",
                "topic consume",
                "group list",
                "group describe",
                "group delete",
                "audit list",
                "tls init",
                "tls add",
                "storage verify",
                "storage dump"
            })
    void everyCommandHasHelpWithAnExample(String command) {
        assertThat(new Cli(command + " --help").succeeds())
                .contains("Usage: headrace " + command, "Example", "  headrace " + command);
    }

    @Test
    void theTopLevelListsEveryNoun() {
        assertThat(new Cli("--help").succeeds()).contains("start", "topic", "group", "storage");
        assertThat(new Cli("--version").succeeds()).startsWith("Headrace ");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''                                     | Give a command: start, topic",
                "strat                                  | Did you mean start?",
                "topic                                  | Give a command: create, list",
                "start --log-format xml                 | Give text or json",
                "topic lsit                             | Did you mean list?",
                "topic create                           | TOPIC",
                "topic create a b                       | Unexpected argument 'b'",
                "topic create a --partitons 3           | Did you mean --partitions?",
                "topic create a --partitions many       | 'many' is not an int",
                "topic create a --partitions 0          | 1 or more",
                "topic create a --set retention.ms      | KEY=VALUE",
                "topic create a --set x=1 --set x=2     | two values",
                "audit list --limit 0                   | 1 to 20000",
                "audit list --since yesterday           | an age such as 2h",
                "audit list --result failed             | done, refused, unknown",
                "topic alter a                          | nothing to change",
                "topic list --server http://a:1         | not an address",
                "topic list --server a:99999            | 1 to 65535",
                "topic consume a --from yesterday       | earliest, latest or an offset",
                "topic consume a --group g --from 3     | A group chooses",
                "topic produce a --delimiter \\q        | unknown escape",
                "storage dump --partition 1             | Name it",
            })
    void wrongUsageIsOneLineAndExitCodeTwo(String command, String expected) {
        // Should a check go missing, the command must not reach whatever listens on the default port.
        boolean remote = command.matches("topic (create|alter|consume|produce) a.*");
        var cli = remote ? new Cli(command, "--server", "127.0.0.1:0") : new Cli(command);

        assertThat(cli.fails(2)).contains(expected);
        assertThat(cli.out()).isEmpty();
    }

    @Test
    void aRefusedConnectionNamesTheServerAndTheRemedy() throws Exception {
        // Bound but not listening, so that the port refuses connections and nothing else can take it.
        try (var reserved = new Socket()) {
            reserved.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            String server = "127.0.0.1:" + reserved.getLocalPort();

            assertThat(new Cli("topic list --server", server).fails(1)).contains(server, "refused", "headrace start");
        }
    }

    @Test
    void aServerThatNeverAnswersTimesOut() throws Exception {
        try (var silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            assertThat(new Cli("group list --timeout 1 --server", "127.0.0.1:" + silent.getLocalPort()).fails(1))
                    .contains("answered as a broker in 1 s", "--server");
        }
    }
}
