package dev.headrace.cluster.member;

import dev.headrace.cluster.LocalLogs;
import dev.headrace.cluster.NodeLoad;
import dev.headrace.protocol.PartitionId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells the controller this node's load, once it has asked: all of it at first, and then only what has changed. The
 * control loop owns it.
 */
final class LoadReports {
    static final long INTERVAL_MS = 1000;
    /** A node with many replicas measures them less often. */
    private static final int REPLICAS_PER_MS = 4;
    /** Free space is never quite still, so it is news only once it has changed by this part of the disk. */
    private static final int SPACE_STEPS = 1000;

    private final Supplier<@Nullable LocalLogs> logs;

    private boolean wanted;
    private @Nullable NodeLoad told;
    private long nextMs;

    LoadReports(Supplier<@Nullable LocalLogs> logs) {
        this.logs = logs;
    }

    void start(long nowMs) {
        wanted = true;
        told = null;
        nextMs = nowMs;
    }

    void stop() {
        wanted = false;
        told = null;
    }

    /** Null unless a report is due and there is news. */
    Message.@Nullable Load next(long nowMs) {
        LocalLogs local = logs.get();
        if (!wanted || nowMs < nextMs || local == null) {
            return null;
        }
        NodeLoad load = local.load();
        nextMs = nowMs + INTERVAL_MS + load.replicaBytes().size() / REPLICAS_PER_MS;
        NodeLoad before = told == null ? NodeLoad.UNKNOWN : told;
        Map<PartitionId, Long> changes = new LinkedHashMap<>();
        load.replicaBytes().forEach((partition, sizeBytes) -> {
            if (sizeBytes != before.bytesOf(partition)) {
                changes.put(partition, sizeBytes);
            }
        });
        before.replicaBytes().forEach((partition, sizeBytes) -> {
            if (sizeBytes != 0 && !load.replicaBytes().containsKey(partition)) {
                changes.put(partition, 0L);
            }
        });
        boolean whole = told == null;
        if (!whole
                && changes.isEmpty()
                && load.isNearlyFull() == before.isNearlyFull()
                && Math.abs(load.usableBytes() - before.usableBytes()) <= load.totalBytes() / SPACE_STEPS) {
            return null;
        }
        told = load;
        return new Message.Load(whole, new NodeLoad(load.totalBytes(), load.usableBytes(), changes));
    }
}
