package dev.headrace.server.flow;

import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.cluster.flow.FlowRules;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.PartitionId;
import dev.headrace.server.metrics.Samples;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The {@link Pace} of every reader that a rule holds back on this node. Any thread may call it. */
final class Paces {
    /** Past it, further readers of a partition share one pace, so none escapes its rule. */
    static final int MAX_READERS = 50_000;

    /** Readers with longer ids share that pace too. It bounds the memory. */
    private static final int MAX_CLIENT_ID_CHARS = 1_024;

    /** Longer than any fetch waits. */
    static final long FORGET_MS = 120_000;

    /** A rule counts as in force for this long after it was last applied. */
    static final long IN_FORCE_MS = 3_000;

    private static final long SWEEP_MS = 10_000;

    /** The reader is null for those that share. */
    record Key(String rule, PartitionId partition, @Nullable ClientIdentity reader) {}

    private final Map<Key, Pace> paces = new ConcurrentHashMap<>();
    private final Totals totals = new Totals();
    private volatile long sweptMs;

    Paces(long nowMs) {
        sweptMs = nowMs;
    }

    Pace of(FlowRule rule, PartitionId partition, ClientIdentity reader, long nowMs) {
        var key = new Key(rule.name(), partition, reader);
        Pace known = paces.get(key);
        if (known != null) {
            return known;
        }
        if (nowMs - sweptMs >= SWEEP_MS) {
            sweptMs = nowMs;
            paces.values().removeIf(pace -> nowMs - pace.lookedMs() > FORGET_MS);
        }
        boolean shares = paces.size() >= MAX_READERS || reader.clientId().length() > MAX_CLIENT_ID_CHARS;
        return paces.computeIfAbsent(
                shares ? new Key(rule.name(), partition, null) : key, unused -> new Pace(totals, nowMs));
    }

    void keepOnlyFor(FlowRules rules) {
        Set<String> names = rules.all().stream()
                .filter(FlowRule::restrains)
                .map(FlowRule::name)
                .collect(Collectors.toSet());
        paces.keySet().removeIf(key -> !names.contains(key.rule()));
    }

    Map<Key, FlowReplies.HeldBack> inForce(long nowMs) {
        var found = new HashMap<Key, FlowReplies.HeldBack>();
        paces.forEach((key, pace) -> {
            if (nowMs - pace.lookedMs() <= IN_FORCE_MS) {
                found.put(key, pace.heldBack());
            }
        });
        return found;
    }

    void report(Samples samples, long nowMs) {
        samples.gauge(
                "headrace_flow_readers",
                "Readers that a flow rule holds back, counted once for each partition",
                inForce(nowMs).size());
        samples.counter(
                "headrace_flow_sent_bytes_total",
                "Records sent to readers under a flow rule",
                totals.sentBytes().sum());
        samples.seconds(
                "headrace_flow_delay_seconds_total",
                "Time for which flow rules kept records waiting, summed over readers and partitions",
                TimeUnit.MILLISECONDS.toNanos(totals.delayedMs().sum()));
    }
}
