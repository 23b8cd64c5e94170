package dev.headrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditListTest {
    private static final String HOSTILE = "a&b\n\u001b[2J<b>";

    @Test
    void theLogIsFilteredAndPagedKeepsTextAsTextAndOutlastsARestart(@TempDir Path directory) {
        try (var node = new StartedNode(directory)) {
            node.cli("topic create orders --set retention.ms=5000").succeeds();
            node.cli("topic create tried --dry-run").succeeds();
            node.cli("cluster set num.partitions=2").succeeds();
            node.cli("topic delete orders --yes").succeeds();
            node.cli("topic create", HOSTILE).fails(1);
            await().atMost(StartedNode.PATIENCE)
                    .until(() -> !actions(node, "--result refused").isEmpty());
        }
        try (var node = new StartedNode(directory)) {
            assertThat(node.cli("audit list").succeeds())
                    .hasLineCount(5)
                    .containsPattern("1 +\\S+Z +User:ANONYMOUS +127.0.0.1 +headrace-cli +topic.create +orders +done"
                            + " +partitions=1, retention.ms=5000\n")
                    .contains("a&b\\n\\u001b[2J<b>  refused")
                    .doesNotContain("\u001b");
            JsonNode refusal = node.cli("audit list --target", HOSTILE).json().at("/entries/0");
            assertThat(refusal.fieldNames())
                    .toIterable()
                    .containsExactly(
                            "number timeMs principal address client action target detail result code message count firstTimeMs"
                                    .split(" "));
            assertThat(refusal.get("target").asText()).isEqualTo(HOSTILE);
            assertThat(refusal.get("code").asText()).isEqualTo("INVALID_TOPIC_EXCEPTION");

            assertThat(actions(node, "--action topic --result done --since 1d"))
                    .containsExactly("topic.create", "topic.delete");
            assertThat(actions(node, "--before 4 --limit 2")).containsExactly("cluster.alter", "topic.delete");
            assertThat(actions(node, "--since 2999-01-01T00:00Z")).isEmpty();
            assertThat(actions(node, "--principal User:ada")).isEmpty();
            Cli page = node.cli("audit list --limit 1");
            page.succeeds();
            assertThat(page.err()).contains("3 more before these; add --before 4");
        }
    }

    private static List<String> actions(StartedNode node, String options) {
        return node.cli("audit list " + options).json().findValuesAsText("action");
    }
}
