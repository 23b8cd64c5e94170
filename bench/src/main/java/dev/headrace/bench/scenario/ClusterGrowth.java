package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Samples;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.Growth;
import dev.headrace.bench.rig.Layout;
import dev.headrace.bench.rig.Rig;
import java.util.List;

/** A fourth node takes its share of the data. Kafka moves nothing to a new broker by itself. */
final class ClusterGrowth implements Scenario {
    @Override
    public String name() {
        return "cluster-grow";
    }

    @Override
    public Layout layout() {
        return Layout.THREE_NODES;
    }

    @Override
    public List<Row> run(Rig rig) {
        if (!rig.contenders().contains(Contender.HEADRACE)) {
            return List.of();
        }
        Growth growth = Growth.measure(rig);
        return List.of(
                row("A fourth node takes its share, s", growth.seconds()),
                row("  MB moved", growth.movedBytes() / 1e6),
                row("  MB in an even share", growth.evenShareBytes() / 1e6),
                row("  moved over the least possible", growth.movedOverLeast())
                        .withTarget(Target.atMost(1.2).alone()),
                row("  producer's p99 meanwhile, ms", growth.meanwhile().p99Ms()),
                row("  producer's p99 before, ms", growth.before().p99Ms()));
    }

    private static Row row(String measure, double value) {
        return new Row(measure, new Samples(List.of(value)), null, null);
    }
}
