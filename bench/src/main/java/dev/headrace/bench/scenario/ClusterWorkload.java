package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.Layout;
import dev.headrace.bench.rig.Scale;
import dev.headrace.bench.rig.Workload;
import java.util.Map;
import java.util.function.Function;

/** Producers of another kind than the default, on three nodes. Only Headrace syncs before the ack. */
final class ClusterWorkload extends Produce {
    private final String name;
    private final Function<Scale, Workload> workload;

    private ClusterWorkload(String name, String kind, Function<Scale, Workload> workload) {
        super("3 nodes: " + kind + ", fsync, against Kafka's defaults", Target.atLeast(1.0));
        this.name = name;
        this.workload = workload;
    }

    static Scenario largeBatches() {
        return new ClusterWorkload("cluster-large-batches", "256 KB batches", scale -> Workload.LARGE_BATCHES);
    }

    static Scenario smallRecords() {
        return new ClusterWorkload(
                "cluster-small-records", "100-byte records with lz4", scale -> Workload.SMALL_COMPRESSED);
    }

    static Scenario manyProducers() {
        return new ClusterWorkload(
                "cluster-many-producers", "50 producers", scale -> Workload.ofProducers(scale.warms() ? 50 : 2));
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Layout layout() {
        return Layout.THREE_NODES;
    }

    @Override
    Map<String, String> topicSettings(Contender contender) {
        return Map.of();
    }

    @Override
    Workload workload(Scale scale) {
        return workload.apply(scale);
    }
}
