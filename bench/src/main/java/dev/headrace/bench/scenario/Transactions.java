package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.Layout;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import dev.headrace.bench.rig.Transactors;
import dev.headrace.bench.rig.Transactors.Rate;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Transactions of two records, back to back, with each broker's defaults. Only Headrace syncs them. */
final class Transactions implements Scenario {
    private static final int PRODUCERS = 8;

    @Override
    public String name() {
        return "transactions";
    }

    @Override
    public Layout layout() {
        return Layout.THREE_NODES;
    }

    @Override
    public List<Row> run(Rig rig) {
        int producers = rig.scale().warms() ? PRODUCERS : 2;
        Duration time = rig.scale().warms() ? rig.scale().produceTime() : Duration.ofMillis(100);
        Map<Contender, Transactors> loads = new EnumMap<>(Contender.class);
        Function<Contender, Transactors> on = contender -> Objects.requireNonNull(loads.get(contender));
        try {
            rig.contenders()
                    .forEach(contender -> loads.put(contender, new Transactors(rig.started(contender), producers)));
            rig.warmFromCold(contender ->
                    on.apply(contender).run(producers, time.multipliedBy(3)).perSecond());
            Results<Rate> together = measure(rig, on, producers, time);
            Results<Rate> alone = measure(rig, on, 1, time);
            loads.values().forEach(Transactors::readBack);
            return List.of(
                    together.row("3 nodes: small transactions/s of " + producers + " producers", Rate::perSecond)
                            .withTarget(Target.atLeast(1.0)),
                    together.row("  broker CPU us/transaction", Rate::cpuMicrosEach),
                    alone.row("3 nodes: small transactions/s of one producer", Rate::perSecond)
                            .withTarget(Target.atLeast(1.0)));
        } finally {
            loads.values().forEach(Transactors::close);
        }
    }

    private static Results<Rate> measure(Rig rig, Function<Contender, Transactors> on, int producers, Duration time) {
        return rig.alternate(contender -> {
            rig.settle();
            return rig.profiled(
                    rig.started(contender), () -> on.apply(contender).run(producers, time));
        });
    }
}
