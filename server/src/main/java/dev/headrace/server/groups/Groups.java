package dev.headrace.server.groups;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.coordinator.claimed.ClaimedGroups;
import dev.headrace.coordinator.claimed.ViewKeeper;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.records.Marker;
import dev.headrace.replication.Replicas;
import dev.headrace.server.calls.NodeCalls;
import dev.headrace.server.calls.Procedure;
import dev.headrace.server.metrics.AssignmentMetrics;
import dev.headrace.server.metrics.MetricSource;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Makes this node the coordinator of the groups in the offsets partitions that it leads. Subscribe it to the cluster
 * after {@link Replicas}. Its monitor guards its state.
 */
public final class Groups implements Cluster.Listener {
    private static final int HEAP_DIVISOR = 4;

    private final Replicas replicas;
    private final ImageView view = new ImageView();
    private final AssignmentMetrics work;
    private final GroupCoordinator coordinator;
    private final LedPartitions led;
    private @Nullable Topic offsets;

    /**
     * @param scheduler the coordinator's thread
     * @param readers where loading may block on the disk
     * @param workers where groups are assigned
     */
    public Groups(Replicas replicas, Scheduler scheduler, Executor readers, Executor workers) {
        this.replicas = replicas;
        this.work = new AssignmentMetrics(workers);
        this.coordinator = new GroupCoordinator(scheduler, view, UUID::randomUUID, work);
        coordinator.memory().limitTo(Runtime.getRuntime().maxMemory() / HEAP_DIVISOR);
        this.led = new LedPartitions(
                replicas, readers, (partition, epoch, log) -> coordinator.lead(partition, log), coordinator::resign);
    }

    public MetricSource workMetrics() {
        return work;
    }

    public GroupCoordinator coordinator() {
        return coordinator;
    }

    /** What the groups' routes need. From now on this node also tells others the bounds of the logs that it leads. */
    public Coordinators.Here forRoutes(Cluster cluster, NodeCalls calls, ViewKeeper views) {
        var bounds = new LeaderBounds(cluster, replicas, calls);
        calls.serve(Procedure.LOG_BOUNDS, bounds::answer);
        return new Coordinators.Here(
                cluster, replicas, coordinator, calls, bounds, new ClaimedGroups(coordinator, view, bounds, views));
    }

    @Override
    public synchronized void changed(ClusterImage before, ClusterImage after) {
        view.update(after);
        offsets = after.topic(Topic.OFFSETS);
        followLeaders();
        coordinator.clusterChanged();
    }

    /** Also for {@link Replicas#onLateLeader}. */
    public synchronized void followLeaders() {
        led.follow(offsets);
    }

    /**
     * Takes a marker for a partition of the offsets topic; see {@link GroupCoordinator#endTransaction}. The monitor
     * keeps it from slipping into a later leader epoch than the one that it is meant for.
     */
    public synchronized CompletableFuture<?> endTransaction(int partition, int leaderEpoch, Marker marker) {
        if (!led.leads(partition, leaderEpoch)) {
            return CompletableFuture.failedFuture(
                    new Refusal(Errors.NOT_LEADER_OR_FOLLOWER, "This node does not lead the partition in that epoch."));
        }
        return coordinator.endTransaction(partition, marker);
    }

    /** Completes once every request that waited has been told NOT_COORDINATOR, and nothing more will be written. */
    public CompletableFuture<Void> stop() {
        return coordinator.close();
    }
}
