package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.Layout;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A produce scenario of one node, repeated on three with targets of its own. */
final class ClusterProduce extends Produce {
    private final Produce onOneNode;
    private final @Nullable Target cpuTarget;

    private ClusterProduce(Produce onOneNode, String promise, Target target, @Nullable Target cpuTarget) {
        super("3 nodes: produce, " + promise, target);
        this.onOneNode = onOneNode;
        this.cpuTarget = cpuTarget;
    }

    static Scenario toPageCache() {
        return new ClusterProduce(
                new ProduceToPageCache(),
                "page-cache, against Kafka's defaults",
                Target.atLeast(2.0),
                Target.atMost(0.4));
    }

    static Scenario againstFlush() {
        return new ClusterProduce(
                new ProduceSyncedAgainstFlush(), "fsync, against flush.messages=1", Target.atLeast(7), null);
    }

    static Scenario withDefaults() {
        return new ClusterProduce(
                new ProduceWithDefaults(), "fsync, against Kafka's defaults", Target.atLeast(1.3), null);
    }

    @Override
    public String name() {
        return "cluster-" + onOneNode.name();
    }

    @Override
    public Layout layout() {
        return Layout.THREE_NODES;
    }

    @Override
    Map<String, String> topicSettings(Contender contender) {
        return onOneNode.topicSettings(contender);
    }

    @Override
    Row judgeCpu(Row cpu) {
        return cpuTarget == null ? cpu : cpu.withTarget(cpuTarget);
    }
}
