package dev.headrace.server.report;

import static dev.headrace.server.report.Images.partition;
import static dev.headrace.server.report.Images.topic;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChangeLogTest {
    private final ClusterImage nodes = Images.ofNodes(3);

    @Test
    void eachChangeIsOneLine() {
        ClusterImage before =
                nodes.withTopic(topic("t", List.of(partition(1, 1, 2, 3), partition(2, 1, 2), partition(2, 2, 3))));
        ClusterImage after = before.withNode(NodeNames.find(nodes, "1").died())
                .withTopic(topic("t", List.of(partition(2, 2, 3), partition(2, 2), partition(2, 2, 3))));

        assertThat(ChangeLog.lines(before, after))
                .containsExactly(
                        "Node 1 is now dead",
                        "Partition t-0: leader 1 -> 2 in epoch 4, in sync [1, 2, 3] -> [2, 3]",
                        "Partition t-1: leader 2 in epoch 4, in sync [1, 2] -> [2], below the minimum of 2");
    }

    @Test
    void manyChangesAreSummarised() {
        ClusterImage before = nodes.withTopic(topic("t", nCopies(500, partition(1, 1, 2, 3))));
        ClusterImage after = before.withTopic(topic("t", nCopies(500, partition(1, 1, 2))));

        assertThat(ChangeLog.lines(before, after))
                .singleElement()
                .asString()
                .startsWith("500 partitions changed, 0 in leader and 500 in in-sync set; 0 are leaderless");
        assertThat(ChangeLog.lines(nodes, before)).isEmpty();
    }
}
