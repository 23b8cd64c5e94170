package dev.headrace.cli.cluster;

import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.report.ClusterStatus;
import java.util.List;

/** Shows the first few of a list of partitions. */
public final class PartitionTable {
    private static final int MAX_ROWS = 20;

    private PartitionTable() {}

    /** The total counts those that the server left out too. */
    public static void print(Terminal terminal, List<ClusterStatus.Partition> partitions, int total) {
        if (partitions.isEmpty()) {
            return;
        }
        terminal.println("");
        var table = new Table("TOPIC", "PARTITION", "LEADER", "REPLICAS", "IN-SYNC", "MINIMUM", "PROBLEM");
        partitions.stream()
                .limit(MAX_ROWS)
                .forEach(row -> table.add(
                        row.topic(),
                        row.partition(),
                        row.leader(),
                        row.replicas(),
                        row.inSync(),
                        row.minInSync(),
                        row.problem()));
        table.print(terminal);
        if (total > MAX_ROWS) {
            terminal.println(
                    "... and " + (total - MAX_ROWS) + " more; --json lists up to " + ClusterStatus.MAX_LISTED + ".");
        }
    }
}
