package dev.headrace.bench.rig;

import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.harness.Spread;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;

/**
 * What it took for a fourth node to get its share of a filled cluster under a steady load.
 *
 * @param seconds from the launch of its process to the last change of any partition's replicas or leader
 * @param movedBytes what all nodes wrote to their segments beyond the load's own three copies
 * @param evenShareBytes a quarter of all replicas as they were at its launch
 * @param heldBytes what the new node has in the end
 */
public record Growth(
        double seconds, long movedBytes, long evenShareBytes, long heldBytes, Latency before, Latency meanwhile) {
    private static final String STORED = "headrace_stored_bytes";
    private static final String WRITTEN = "headrace_segment_written_bytes_total";
    private static final Duration MAX_TIME = Duration.ofMinutes(10);
    private static final Duration POLL = Duration.ofMillis(100);

    /** A node that took less than an even share could have been filled with less, so that earns nothing. */
    public double movedOverLeast() {
        return (double) movedBytes / Math.min(evenShareBytes, heldBytes);
    }

    /** Uses a cluster of its own, which filling warms. */
    public static Growth measure(Rig rig) {
        Duration idleTime = rig.scale().idleTime();
        var cluster = Cluster.ofHeadrace(Layout.THREE_NODES.nodes(), Map.of(), List.of());
        try (var subject = new Subject(Contender.HEADRACE, cluster)) {
            Topic topic = subject.createTopic(Map.of());
            topic.produce(MAX_TIME, rig.scale().grownTopicBytes());
            rig.settle();
            Health.awaitWhole(cluster);
            long surplusBytes = sum(cluster, WRITTEN) - sum(cluster, STORED);

            try (var load = new SteadyProducer(topic)) {
                Processes.sleep(idleTime);
                long warmNanos = System.nanoTime();
                Processes.sleep(idleTime.multipliedBy(3));
                long storedBytes = sum(cluster, STORED);
                long launchNanos = System.nanoTime();
                HeadraceBroker joiner = cluster.add(cluster.nodes().get(0).newJoiner());
                joiner.restart();
                long restNanos = awaitRest(cluster, idleTime);
                load.finish();

                topic.readBack();
                subject.requireNoDeathsBut(Set.of());
                // The load adds the same to both sums. A move adds only to the first, since the old replica goes.
                long movedBytes = sum(cluster, WRITTEN) - sum(cluster, STORED) - surplusBytes;
                return new Growth(
                        (restNanos - launchNanos) / 1e9,
                        movedBytes,
                        storedBytes / cluster.nodes().size(),
                        metric(joiner, STORED),
                        load.between(warmNanos, launchNanos),
                        load.between(launchNanos, restNanos));
            }
        }
    }

    /** Returns the time of the last change, once the cluster is even and has stayed the same for a while. */
    private static long awaitRest(Cluster<HeadraceBroker> cluster, Duration stillTime) {
        List<MetadataResponsePartition> last = List.of();
        long startNanos = System.nanoTime();
        long changeNanos = startNanos;
        while (true) {
            Processes.sleep(POLL);
            MetadataResponseData view = Health.viewOf(cluster.nodes().get(0));
            List<MetadataResponsePartition> partitions = Spread.partitionsOf(view);
            if (!partitions.equals(last)) {
                last = partitions;
                changeNanos = System.nanoTime();
            }
            long stillNanos = System.nanoTime() - changeNanos;
            if (stillNanos > stillTime.toNanos()
                    && isEven(view)
                    && Health.whyNotWhole(cluster).isEmpty()) {
                return changeNanos;
            }
            if (stillNanos > Waits.LIMIT.toNanos() || System.nanoTime() - startNanos > MAX_TIME.toNanos()) {
                throw new IllegalStateException("The cluster has not come to rest. It has " + partitions);
            }
        }
    }

    private static boolean isEven(MetadataResponseData view) {
        return Spread.partitionsOf(view).stream()
                        .allMatch(each -> each.replicaNodes().size() == Layout.THREE_NODES.nodes())
                && Spread.ofReplicas(view).isEven()
                && Spread.ofLeaders(view).isEven();
    }

    private static long sum(Cluster<HeadraceBroker> cluster, String name) {
        return cluster.nodes().stream().mapToLong(node -> metric(node, name)).sum();
    }

    private static long metric(HeadraceBroker node, String name) {
        Matcher line = Pattern.compile("(?m)^" + name + " (\\S+)$")
                .matcher(node.get("/metrics").body());
        if (!line.find()) {
            throw new IllegalStateException(node + " has no metric " + name);
        }
        return (long) Double.parseDouble(line.group(1));
    }
}
