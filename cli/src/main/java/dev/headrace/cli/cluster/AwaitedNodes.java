package dev.headrace.cli.cluster;

import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import dev.headrace.server.report.ClusterStatus.Partition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Says which nodes the leaderless partitions wait for, and what to do about it. */
final class AwaitedNodes {
    private AwaitedNodes() {}

    static void print(Terminal terminal, List<Partition> partitions) {
        Map<List<Integer>, List<Partition>> byNodes = partitions.stream()
                .filter(partition -> !partition.waitingFor().isEmpty())
                .collect(Collectors.groupingBy(
                        partition -> partition.waitingFor().stream().sorted().toList(),
                        LinkedHashMap::new,
                        Collectors.toList()));
        if (byNodes.isEmpty()) {
            return;
        }
        terminal.println("");
        byNodes.forEach((nodeIds, waiting) -> terminal.println(subject(waiting) + " for " + nodes(nodeIds)
                + ", which may hold acknowledged records that the running nodes lack."));
        terminal.println("Start what is down. If it is gone for good, give up those records with"
                + " 'headrace node forget NODE --accept-data-loss' (try --dry-run first), or for one partition with"
                + " kafka-leader-election.sh --election-type unclean.");
    }

    private static String subject(List<Partition> waiting) {
        Partition first = waiting.get(0);
        return "Partition " + first.partition() + " of " + Text.quote(first.topic())
                + (waiting.size() == 1 ? " waits" : " and " + (waiting.size() - 1) + " more wait");
    }

    private static String nodes(List<Integer> nodeIds) {
        return (nodeIds.size() == 1 ? "node " : "nodes ")
                + nodeIds.stream().map(String::valueOf).collect(Collectors.joining(", "));
    }
}
