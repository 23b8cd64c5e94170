package dev.headrace.systemtests.load;

import dev.headrace.cluster.directory.DataDirectory;
import dev.headrace.protocol.PartitionId;
import dev.headrace.storage.Disk;
import dev.headrace.storage.StoreInspector;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.harness.Processes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.utils.Utils;

/** Checks what nodes leave behind: their files and their logs. */
public final class Remains {
    /** An event at level ERROR, or what the JVM and Netty print past the logger. */
    private static final Pattern BUG =
            Pattern.compile("\\dZ ERROR |Exception in thread|This is a bug|OutOfMemoryError|A fatal error|LEAK:");

    private Remains() {}

    /** Stops every node of a cluster that is at rest, and checks its exit code, its files and its log. */
    public static void stopAndCheck(Cluster<HeadraceBroker> cluster, History history) throws IOException {
        stopAndCheck(cluster, history, Set.of());
    }

    /** The same, where a fault has rightly caused these lines. */
    public static void stopAndCheck(Cluster<HeadraceBroker> cluster, History history, Set<String> expectedErrors)
            throws IOException {
        MetadataResponseData lastView = Health.viewOf(cluster.nodes().get(0));
        cluster.nodes().forEach(node -> checkStop(node, history.anomalies()));
        for (HeadraceBroker node : cluster.nodes()) {
            checkFiles(node, history, lastView);
        }
        checkLogs(cluster, expectedErrors, history.anomalies());
    }

    public static void checkLogs(Cluster<HeadraceBroker> cluster, Set<String> expectedErrors, Anomalies anomalies) {
        checkLogLines(
                cluster.logLines().stream()
                        .filter(line -> !expectedErrors.contains(line))
                        .toList(),
                anomalies);
    }

    /** Sends SIGTERM, which must end a node well whatever state the others are in. */
    public static void checkStop(HeadraceBroker node, Anomalies anomalies) {
        int exitCode = node.stop();
        if (exitCode != 0) {
            anomalies.add(Anomaly.NODE_FAILED, node + " answered SIGTERM with exit code " + exitCode);
        }
    }

    /** Clients only ever see the leader's copy. This reads a stopped node's own, of each partition that it held. */
    public static void checkFiles(HeadraceBroker node, History history, MetadataResponseData lastView)
            throws IOException {
        Map<TopicPartition, PartitionId> held = Rest.replicasOn(node, lastView);
        Processes.Result verify = node.verifyStorage();
        if (verify.exitCode() != 0) {
            history.anomalies().add(Anomaly.NODE_FAILED, "storage verify on " + node + ": " + verify);
            return;
        }
        try (var directory = DataDirectory.openReadOnly(node.dataDirectory());
                var store = StoreInspector.open(Disk.local(), directory.records())) {
            for (TopicPartition partition : history.partitions()) {
                if (!held.containsKey(partition)) {
                    continue;
                }
                List<Entry> stored = new ArrayList<>();
                store.dump(held.get(partition), 0, (batch, file, at) -> {
                    batch.forEach(record -> stored.add(entryOf(record)));
                    return true;
                });
                history.checkLog("the directory of " + node, partition, stored);
            }
        }
    }

    public static void checkLogLines(List<String> lines, Anomalies anomalies) {
        lines.stream().filter(BUG.asPredicate()).forEach(line -> anomalies.add(Anomaly.NODE_FAILED, line));
    }

    private static Entry entryOf(Record record) {
        return Entry.of(
                record.offset(), Utils.toArray(record.key()), Utils.toNullableArray(record.value()), record.headers());
    }
}
