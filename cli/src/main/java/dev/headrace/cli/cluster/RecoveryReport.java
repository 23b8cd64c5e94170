package dev.headrace.cli.cluster;

import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Table;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.command.Salvage;
import dev.headrace.cluster.raft.Recovery;
import dev.headrace.protocol.Text;
import dev.headrace.storage.StoreInspector.LogSummary;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a recovery does, as {@code --json} prints it.
 *
 * @param clusterId the new one; null in a dry run
 * @param metadataTerm with {@code metadataIndex}, how far the survivor's metadata goes
 * @param unknownLogs on the survivor's disk, of partitions that its metadata does not have
 */
record RecoveryReport(
        boolean dryRun,
        String clusterName,
        String formerClusterId,
        @Nullable String clusterId,
        long metadataTerm,
        long metadataIndex,
        int survivor,
        List<Integer> kept,
        List<Integer> shutOut,
        List<Partition> mayHaveLostRecords,
        List<Partition> noCopyLeft,
        List<UnknownLog> unknownLogs) {

    /** The nodes are those that the survivor knew as its replicas. */
    record Partition(String topic, int partition, String why, List<Integer> remaining, List<Integer> gone) {}

    record UnknownLog(String topicId, int partition, long sizeBytes) {}

    static RecoveryReport of(Recovery recovery, Salvage salvage, List<LogSummary> logs, @Nullable String clusterId) {
        ClusterImage image = recovery.image();
        List<Partition> atRisk = new ArrayList<>();
        List<Partition> noCopy = new ArrayList<>();
        for (Salvage.Loss loss :
                salvage.losses(logs.stream().map(LogSummary::id).collect(Collectors.toSet()))) {
            String why = loss.risk().name().toLowerCase(Locale.ROOT).replace('_', '-');
            (loss.risk() == Salvage.Risk.NO_COPY ? noCopy : atRisk)
                    .add(new Partition(loss.topic(), loss.partition(), why, loss.remaining(), loss.gone()));
        }
        List<UnknownLog> unknown = new ArrayList<>();
        for (LogSummary log : logs) {
            Topic topic = image.topic(log.id().topicId());
            int index = log.id().index();
            if (topic == null || topic.partition(index) == null) {
                if (!image.wasDeleted(log.id().topicId())) {
                    unknown.add(new UnknownLog(log.id().topicId().toString(), index, log.sizeBytes()));
                }
            } else if (log.damage() != null) {
                atRisk.add(new Partition(topic.name(), index, "damaged", List.of(recovery.survivorId()), List.of()));
            }
        }
        List<Integer> shutOut = salvage.shutOut();
        return new RecoveryReport(
                clusterId == null,
                image.clusterName(),
                image.clusterId(),
                clusterId,
                recovery.lastTerm(),
                recovery.lastIndex(),
                recovery.survivorId(),
                image.nodes().stream()
                        .map(ClusterNode::id)
                        .filter(id -> id != recovery.survivorId() && !shutOut.contains(id))
                        .toList(),
                shutOut,
                atRisk,
                noCopy,
                unknown);
    }

    /** Completes "This would ...". */
    String action() {
        return "make node " + survivor + " the only voter, keep " + nodes(kept) + " and shut out " + nodes(shutOut)
                + " for good; " + Count.of(mayHaveLostRecords.size(), "partition") + " may have lost records, and "
                + noCopyLeft.size() + " would start again empty (--dry-run lists them)";
    }

    void print(Terminal terminal) {
        terminal.println("Cluster:   " + Text.quote(clusterName) + ", id " + formerClusterId
                + (clusterId == null ? "" : ", from now on " + clusterId));
        terminal.println("Metadata:  up to term " + metadataTerm + ", entry " + metadataIndex
                + ". Whatever the cluster decided later is lost");
        terminal.println("Voter:     node " + survivor);
        terminal.println("Kept:      " + nodes(kept));
        terminal.println("Shut out:  " + nodes(shutOut));
        list(terminal, "May have lost records", mayHaveLostRecords);
        list(terminal, "No copy left, so starting again empty", noCopyLeft);
        if (!unknownLogs.isEmpty()) {
            terminal.println("");
            terminal.println("Not in the metadata, so kept on disk and not served (see `headrace storage dump`):");
            var table = new Table("TOPIC-ID", "PARTITION", "BYTES");
            unknownLogs.forEach(log -> table.add(log.topicId(), log.partition(), log.sizeBytes()));
            table.print(terminal);
        }
        terminal.println("");
        terminal.println(
                dryRun
                        ? "This was a dry run. Nothing was changed."
                        : "Recovered. Start node " + survivor + " first"
                                + (kept.isEmpty() ? "" : ", then " + nodes(kept) + " with --join and its peer address")
                                + ". To grow the cluster, start empty nodes with --join. Then restart the clients.");
    }

    private static void list(Terminal terminal, String heading, List<Partition> partitions) {
        terminal.println("");
        terminal.println(heading + ": " + (partitions.isEmpty() ? "none" : Count.of(partitions.size(), "partition")));
        if (!partitions.isEmpty()) {
            var table = new Table("TOPIC", "PARTITION", "REMAINING", "GONE", "WHY");
            partitions.forEach(
                    each -> table.add(each.topic(), each.partition(), each.remaining(), each.gone(), each.why()));
            table.print(terminal);
        }
    }

    private static String nodes(List<Integer> ids) {
        return ids.isEmpty()
                ? "no other node"
                : (ids.size() == 1 ? "node " : "nodes ")
                        + ids.stream().map(String::valueOf).collect(Collectors.joining(", "));
    }
}
