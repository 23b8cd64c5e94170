package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.Failover;
import dev.headrace.bench.rig.Failover.Fault;
import dev.headrace.bench.rig.Layout;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The longest wait for an ack while each node in turn is failed. */
record ClusterFailover(String name, Fault fault, String measure, Target target) implements Scenario {
    static Scenario afterKill() {
        return new ClusterFailover("cluster-kill", Fault.KILL, "after kill -9", Target.atMost(0.25));
    }

    static Scenario afterPause() {
        return new ClusterFailover("cluster-pause", Fault.PAUSE, "after a follower's SIGSTOP", Target.atMost(0.5));
    }

    @Override
    public Layout layout() {
        return Layout.THREE_NODES;
    }

    @Override
    public List<Row> run(Rig rig) {
        int turns = rig.scale().nodesToFail();
        Map<Contender, Failover> failovers = new EnumMap<>(Contender.class);
        rig.contenders().forEach(each -> failovers.put(each, new Failover(rig.warmed(each), fault, turns)));
        Results<Double> results = rig.alternate(turns, contender -> {
            rig.settle();
            return Objects.requireNonNull(failovers.get(contender)).nextTurn();
        });
        return List.of(
                results.rowOfHighest("3 nodes: longest wait for an ack " + measure + ", s", Double::doubleValue)
                        .withTarget(target),
                results.row("  by node, s", Double::doubleValue));
    }
}
