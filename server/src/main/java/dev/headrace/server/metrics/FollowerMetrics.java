package dev.headrace.server.metrics;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.headrace.replication.ReplicaReport;
import dev.headrace.replication.Replicas;
import java.util.List;
import java.util.Optional;

/** How far the followers of this node's partitions are behind. Those that are out of touch are not counted. */
public record FollowerMetrics(Replicas replicas) implements MetricSource {
    private static final long WAIT_SECONDS = 1;
    private static final String LED = "headrace_led_partitions";
    private static final String LED_HELP = "Partitions that this node leads";
    private static final String LAG = "headrace_follower_lag_records";
    private static final String LAG_HELP = "Offsets by which the slowest follower of any of them is behind";

    @Override
    public void report(Samples samples) {
        Optional<List<ReplicaReport>> reports = replicas.reports()
                .thenApply(Optional::of)
                .exceptionally(stopped -> Optional.empty())
                .completeOnTimeout(Optional.empty(), WAIT_SECONDS, SECONDS)
                .join();
        if (reports.isEmpty()) {
            samples.unknownGauge(LED, LED_HELP);
            samples.unknownGauge(LAG, LAG_HELP);
            return;
        }
        long led = 0;
        long most = 0;
        for (ReplicaReport replica : reports.get()) {
            led += replica.leads() ? 1 : 0;
            for (ReplicaReport.FollowerLag follower : replica.followers()) {
                if (follower.storedOffset() >= 0) {
                    most = Math.max(most, replica.offsets().end() - follower.storedOffset());
                }
            }
        }
        samples.gauge(LED, LED_HELP, led);
        samples.gauge(LAG, LAG_HELP, most);
    }
}
