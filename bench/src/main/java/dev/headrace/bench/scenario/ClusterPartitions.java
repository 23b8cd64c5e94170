package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Layout;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import dev.headrace.bench.rig.WideTopic;
import java.util.List;

/** Creating thousands of partitions, and producing to all of them. Only Headrace syncs before the ack. */
final class ClusterPartitions implements Scenario {
    @Override
    public String name() {
        return "cluster-partitions";
    }

    @Override
    public Layout layout() {
        return Layout.THREE_NODES;
    }

    @Override
    public List<Row> run(Rig rig) {
        rig.contenders().forEach(rig::warmed);
        rig.rehearse(contender -> WideTopic.measure(rig, rig.warmed(contender)));
        Results<WideTopic> results = rig.alternate(contender -> WideTopic.measure(rig, rig.warmed(contender)));
        int partitions = rig.scale().widePartitions();
        return List.of(
                results.row(
                                "3 nodes: create " + partitions + " partitions and write to each, s",
                                WideTopic::createSeconds)
                        .withTarget(Target.atMost(0.2)),
                results.row("3 nodes: produce spread over them, MB/s", WideTopic::spreadMbPerSecond)
                        .withTarget(Target.atLeast(5)));
    }
}
