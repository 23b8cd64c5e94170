package dev.headrace.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.report.ClusterStatus.Partition;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AwaitedNodesTest {
    @Test
    void partitionsThatWaitForTheSameNodesShareALineAndTheRemedyFollows() {
        assertThat(printed(waiting(0, 2, 3), waiting(1, 3), waiting(2, 3, 2), waiting(3)))
                .contains(
                        "and 1 more wait for nodes 2, 3, which",
                        "waits for node 3, which",
                        "node forget",
                        "--election-type unclean")
                .hasLineCount(4);
    }

    @Test
    void nothingIsSaidWhenNoneWaits() {
        assertThat(printed(waiting(0))).isEmpty();
    }

    private static Partition waiting(int index, Integer... nodeIds) {
        return new Partition("orders", index, "leaderless", null, List.of(1, 2, 3), List.of(), 2, List.of(nodeIds));
    }

    private static String printed(Partition... partitions) {
        var out = new ByteArrayOutputStream();
        var terminal = new Terminal(InputStream.nullInputStream(), out, out, Map.of(), () -> false, null);
        AwaitedNodes.print(terminal, List.of(partitions));
        terminal.flush();
        return out.toString(UTF_8);
    }
}
