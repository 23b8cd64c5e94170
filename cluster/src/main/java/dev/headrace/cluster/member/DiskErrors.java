package dev.headrace.cluster.member;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.command.Audited;
import dev.headrace.cluster.command.DrainForDiskErrors;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Scheduler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drains this node once its disk has failed a write or has damaged several replicas. The control loop owns it. */
final class DiskErrors {
    private static final Logger LOG = LoggerFactory.getLogger(DiskErrors.class);

    /** One damaged replica is refilled and says little about the disk; this many within the window do. */
    static final int DAMAGED_REPLICAS = 3;

    static final long WINDOW_MS = 24 * 60 * 60 * 1000L;

    private final Cluster cluster;
    private final Scheduler loop;
    private final Map<PartitionId, Long> damagedAtMs = new HashMap<>();

    /** Set from when the node should be drained until it is. */
    private @Nullable String cause;

    /** The cap is looked at again only once the metadata has changed. */
    private ClusterImage refusedIn = ClusterImage.EMPTY;

    private boolean busy;

    DiskErrors(Cluster cluster, Scheduler loop) {
        this.cluster = cluster;
        this.loop = loop;
    }

    void writeFailed() {
        cause = "a write to its disk has failed";
    }

    void damaged(List<PartitionId> replicas) {
        long nowMs = loop.monotonicMs();
        damagedAtMs.values().removeIf(atMs -> nowMs - atMs > WINDOW_MS);
        replicas.stream().limit(DAMAGED_REPLICAS).forEach(replica -> damagedAtMs.put(replica, nowMs));
        if (damagedAtMs.size() >= DAMAGED_REPLICAS) {
            damagedAtMs.clear();
            cause = "several of its replicas are damaged";
        }
    }

    void tick(long incarnation) {
        ClusterImage image = cluster.image();
        String why = cause;
        if (why == null || busy || image.equals(refusedIn)) {
            return;
        }
        var drain = new DrainForDiskErrors(
                cluster.localNodeId(), incarnation, image.settings().get(ClusterSettings.NODE_SELF_DRAIN_MAX));
        Outcome expected = drain.applyTo(image).reply();
        if (!expected.isDone()) {
            if (refusedIn.equals(ClusterImage.EMPTY) && image.nodes().size() > 1) {
                LOG.warn("This node cannot drain itself, though {}: {}", why, expected.message());
            }
            refusedIn = image;
            return;
        }
        busy = true;
        var unused = cluster.submit(Audited.bySystem(
                        drain, loop.wallClockMs(), new Deed("node.self-drain", "node " + drain.nodeId(), why)))
                .whenCompleteAsync(
                        (outcome, failure) -> {
                            busy = false;
                            if (outcome != null && outcome.isDone()) {
                                cause = null;
                                refusedIn = ClusterImage.EMPTY;
                                LOG.warn(
                                        "This node is drained, because {}. Check the disk, then run 'headrace node"
                                                + " resume {}', or remove the node",
                                        why,
                                        drain.nodeId());
                            }
                        },
                        loop);
    }
}
