package dev.headrace.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.cli.terminal.StopRequest;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.report.ClusterStatus;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WorkUnderWayTest {
    private static final String STATUS = """
            {"nodes": [{"id": 1, "standing": "in-service"}, {"id": 2, "standing": "drained"},
                       {"id": 3, "standing": "leaving"}],
             "balancing": {"paused": true, "measured": %s,
                           "underWay": {"moves": 1, "bytesLeft": 3072}, "waiting": {"moves": 2, "bytesLeft": 1024},
                           "moving": [{"topic": "orders", "partition": 7, "from": [1, 3], "to": [1, 4],
                                       "manual": false, "copiedBytes": 1024, "totalBytes": 4096}],
                           "emptying": [{"nodeId": 3, "replicasLeft": 3, "bytesLeft": 4096}]},
             "awaitingOperator": [{"code": "NODE_DRAINED", "message": "Drained.", "command": "headrace node resume 2"}]}
            """;

    @Test
    void movesNodesAndTasksAreSpelledOut() throws IOException {
        assertThat(printed(true)).isEqualTo("""
                Moves: 1 under way and 2 waiting, with 4.0 KiB to copy. Balancing is paused.
                  Node 2: drained.
                  Node 3: leaving, 3 replicas left, with 4.0 KiB to copy.

                TOPIC   PARTITION  FROM  TO   BY       COPIED
                orders  7          1,3   1,4  cluster  25% of 4.0 KiB

                Waiting for an operator:
                  Drained.
                    headrace node resume 2
                """);
    }

    @Test
    void sizesThatWereNotMeasuredAreNotShown() throws IOException {
        assertThat(printed(false)).contains("3 replicas left.", "cluster  -").doesNotContain("KiB");
    }

    private static String printed(boolean measured) throws IOException {
        var out = new ByteArrayOutputStream();
        var terminal =
                new Terminal(InputStream.nullInputStream(), out, out, Map.of(), () -> false, StopRequest.manual());
        var work = new WorkUnderWay(
                terminal, new ObjectMapper().readValue(STATUS.formatted(measured), ClusterStatus.class));
        work.printSummary();
        work.printMoves();
        work.printTasks();
        terminal.flush();
        return out.toString(UTF_8);
    }
}
