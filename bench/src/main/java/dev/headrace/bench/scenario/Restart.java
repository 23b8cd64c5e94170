package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Restarts;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import java.util.List;

/** Whether one node's time to come back from {@code kill -9} grows with what it stores. */
final class Restart implements Scenario {
    @Override
    public String name() {
        return "restart";
    }

    @Override
    public List<Row> run(Rig rig) {
        Results<Restarts> results = rig.alternate(
                rig.contendersToKill(), rig.scale().rounds(), contender -> Restarts.measure(rig, contender));
        long smallMb = rig.scale().maxTopicBytes() / 1_000_000;
        return List.of(
                results.row("Restart after kill -9 with " + smallMb + " MB stored, s", Restarts::smallSeconds),
                results.row("  with " + Restarts.GROWTH * smallMb + " MB, s", Restarts::largeSeconds),
                results.row("  the second over the first", run -> run.largeSeconds() / run.smallSeconds())
                        .withTarget(Target.atMost(1.5).alone()));
    }
}
