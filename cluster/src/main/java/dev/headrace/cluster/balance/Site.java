package dev.headrace.cluster.balance;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.NodeLoad;
import dev.headrace.cluster.Standing;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node in a {@link Layout}, with what it would hold once all moves, planned ones too, were done. */
final class Site {
    final int id;
    final @Nullable String rack;
    final Standing standing;
    final boolean alive;
    /** Moves to it are given up. */
    final boolean lost;
    /** It may get replicas and leaderships. */
    final boolean open;
    /** What its replicas take plus the free space, so other files do not count; 0 if unknown. */
    final long capacityBytes;
    /** The partitions that balancing may take from it. */
    final List<Row> movable = new ArrayList<>();

    int replicas;
    int leaders;
    /** The partitions with no other replica, whose leadership no reordering can take from it. */
    int alone;

    long bytes;
    /** What it can take and still keep its headroom. A replica that leaves frees nothing until it is gone. */
    long roomBytes;

    Site(ClusterNode node, Situation situation, int headroomPercent) {
        id = node.id();
        rack = node.rack();
        standing = situation.image().standing(id);
        alive = node.isAlive();
        lost = !alive && situation.lost().contains(id);
        open = situation.image().isServing(id) && situation.loads().containsKey(id);
        NodeLoad load = situation.loadOf(id);
        if (load.totalBytes() == 0) {
            capacityBytes = 0;
            roomBytes = Long.MAX_VALUE;
        } else {
            capacityBytes = load.usableBytes()
                    + load.replicaBytes().values().stream()
                            .mapToLong(Long::longValue)
                            .sum();
            roomBytes = load.usableBytes() - capacityBytes / 100 * headroomPercent;
        }
    }

    /** Whether it is to keep its replicas, even if it is down or drained for now. */
    boolean stays() {
        return !standing.isBeingEmptied();
    }

    double fullness() {
        return (double) bytes / capacityBytes;
    }
}
