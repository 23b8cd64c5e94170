package dev.headrace.systemtests.harness;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;

/** Whether a cluster is whole, judged by what each node tells clients. */
public final class Health {
    private static final int METADATA_VERSION = 12;
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    private Health() {}

    /** One node's own view of all topics, with no retry and no cache in between. */
    public static MetadataResponseData viewOf(Broker node) {
        try (var client = new WireClient(node.sockets(), node.address(), "health", TIMEOUT)) {
            return client.call(new MetadataRequestData().setTopics(null), METADATA_VERSION, MetadataResponseData.class);
        }
    }

    /** Empty if every node knows all the others, finds every replica in sync, and names the same leaders. */
    public static Optional<String> whyNotWhole(Cluster<?> cluster) {
        List<String> firstLeaders = null;
        for (Broker node : cluster.nodes()) {
            MetadataResponseData view;
            try {
                view = viewOf(node);
            } catch (UncheckedIOException | WireClient.ClosedException e) {
                return Optional.of(node + " does not answer: " + e.getMessage());
            }
            if (view.brokers().size() != cluster.nodes().size()) {
                return Optional.of(node + " knows only " + view.brokers());
            }
            List<String> leaders = new ArrayList<>();
            for (MetadataResponseTopic topic : view.topics()) {
                for (MetadataResponsePartition partition : topic.partitions()) {
                    if (partition.leaderId() < 0
                            || partition.isrNodes().size()
                                    < partition.replicaNodes().size()) {
                        return Optional.of(node + " has, in " + topic.name() + ", " + partition);
                    }
                    leaders.add(topic.name() + "-" + partition.partitionIndex() + " on " + partition.leaderId());
                }
            }
            leaders.sort(Comparator.naturalOrder());
            if (firstLeaders != null && !firstLeaders.equals(leaders)) {
                return Optional.of(node + " has " + leaders + ", and another node " + firstLeaders);
            }
            firstLeaders = leaders;
        }
        return Optional.empty();
    }

    /** Fails with what is still wrong if the cluster is not whole within {@link Processes#PATIENCE}. */
    public static void awaitWhole(Cluster<?> cluster) {
        awaitWhole(cluster, Processes.PATIENCE);
    }

    public static void awaitWhole(Cluster<?> cluster, Duration limit) {
        long startNanos = System.nanoTime();
        for (var why = whyNotWhole(cluster); why.isPresent(); why = whyNotWhole(cluster)) {
            if (System.nanoTime() - startNanos > limit.toNanos()) {
                throw new IllegalStateException(
                        "The cluster is not whole after " + limit.toSeconds() + " s: " + why.get());
            }
            Processes.sleep(Duration.ofMillis(100));
        }
    }
}
