package dev.headrace.server.report;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.server.metrics.MetricSource;
import dev.headrace.server.metrics.Samples;

/** The whole cluster as this node's metadata shows it. A scrape asks no other node. */
record ReplicationMetrics(MetadataLog log) implements MetricSource {
    @Override
    public void report(Samples samples) {
        ClusterImage image = log.image();
        ClusterStatus.PartitionCounts counts = Census.count(image, image::isAlive);
        samples.gauge(
                "headrace_leaderless_partitions", "Partitions in the cluster without a leader", counts.leaderless());
        samples.gauge(
                "headrace_below_minimum_partitions",
                "Partitions with too few replicas in sync for acks=all",
                counts.belowMinimum());
        samples.gauge(
                "headrace_under_replicated_partitions",
                "Partitions with a replica out of sync",
                counts.underReplicated());
        samples.gauge(
                "headrace_dead_nodes",
                "Nodes that count as dead",
                image.nodes().stream().filter(ClusterNode::isDead).count());

        MetadataLog.Leadership leadership = log.leadership();
        boolean known = leadership.leaderId() != MetadataLog.Leadership.UNKNOWN;
        samples.gauge("headrace_is_controller", "1 on the controller", leadership.leading() ? 1 : 0);
        samples.gauge("headrace_has_controller", "1 while this node knows of a controller", known ? 1 : 0);
    }
}
