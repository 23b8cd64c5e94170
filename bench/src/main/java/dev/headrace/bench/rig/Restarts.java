package dev.headrace.bench.rig;

import dev.headrace.bench.report.Table;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.WireClient;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.requests.ListOffsetsRequest;

/** The seconds that one node took to come back from {@code kill -9}, first with a topic and then with ten times as much. */
public record Restarts(double smallSeconds, double largeSeconds) {
    public static final int GROWTH = 10;

    private static final Duration MAX_FILL_TIME = Duration.ofMinutes(30);
    private static final Duration PROBE_INTERVAL = Duration.ofMillis(10);
    private static final int LIST_OFFSETS_VERSION = 7;

    /** Uses a new node. Each kill follows the writes at once, since a second restart would find little to recover. */
    public static Restarts measure(Rig rig, Contender contender) {
        long smallBytes = rig.scale().maxTopicBytes();
        try (Subject subject = Subject.start(contender, Layout.ONE_NODE)) {
            Broker node = subject.cluster().nodes().get(0);
            Topic topic = subject.createTopic(Map.of());
            fill(topic, smallBytes);
            double smallSeconds = secondsToRecover(rig, node, topic);
            fill(topic, (GROWTH - 1) * smallBytes);
            double largeSeconds = secondsToRecover(rig, node, topic);
            topic.readBack();
            return new Restarts(smallSeconds, largeSeconds);
        }
    }

    private static void fill(Topic topic, long bytes) {
        if (topic.produce(MAX_FILL_TIME, bytes).bytes() < bytes) {
            throw new IllegalStateException("Could not write " + bytes + " bytes in " + MAX_FILL_TIME);
        }
    }

    private static double secondsToRecover(Rig rig, Broker node, Topic topic) {
        node.kill();
        rig.settle();
        long startNanos = System.nanoTime();
        node.launch();
        Waits.until(node + " to offer all its records again", PROBE_INTERVAL, () -> offersAll(node, topic));
        return (System.nanoTime() - startNanos) / 1e9;
    }

    /** Asks without a stock client, whose pauses between retries would be timed. */
    private static boolean offersAll(Broker node, Topic topic) {
        if (!node.isRunning()) {
            // Fails with the broker's log.
            node.awaitReady();
        }
        List<ListOffsetsPartition> latest = topic.partitions().stream()
                .map(partition -> new ListOffsetsPartition()
                        .setPartitionIndex(partition.partition())
                        .setTimestamp(ListOffsetsRequest.LATEST_TIMESTAMP))
                .toList();
        var request = new ListOffsetsRequestData()
                .setReplicaId(ListOffsetsRequest.CONSUMER_REPLICA_ID)
                .setTopics(List.of(new ListOffsetsTopic().setName(topic.name()).setPartitions(latest)));
        try (var client = new WireClient(node)) {
            var ends = client.call(request, LIST_OFFSETS_VERSION, ListOffsetsResponseData.class)
                    .topics()
                    .get(0)
                    .partitions();
            return ends.stream().allMatch(end -> end.errorCode() == 0)
                    && ends.stream().mapToLong(end -> end.offset()).sum() == topic.recordCount();
        } catch (UncheckedIOException | WireClient.ClosedException notServingYet) {
            return false;
        }
    }

    @Override
    public String toString() {
        return Table.number(smallSeconds) + " s, then " + Table.number(largeSeconds) + " s";
    }
}
