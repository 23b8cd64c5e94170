package dev.headrace.bench.scenario;

import dev.headrace.bench.embed.FirstRecordTimer;
import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Samples;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import java.util.List;

/** From starting a broker inside a JVM until a new group has read its first record. */
final class Embedded implements Scenario {
    private static final int WARM_STARTS = 5;

    @Override
    public String name() {
        return "embedded";
    }

    @Override
    public List<Row> run(Rig rig) {
        int starts = 1 + (rig.scale().warms() ? WARM_STARTS : 1);
        // Brings each broker's jars into the page cache.
        rig.rehearse(contender -> FirstRecordTimer.seconds(contender, 1));
        Results<List<Double>> results = rig.alternate(contender -> {
            rig.settle();
            return FirstRecordTimer.seconds(contender, starts);
        });
        return List.of(
                results.row("Embedded, start to first record, cold JVM, s", all -> all.get(0))
                        .withTarget(Target.atMost(0.4)),
                results.row("… warm JVM, s", all -> new Samples(all.subList(1, starts)).median())
                        .withTarget(Target.atMost(0.4)));
    }
}
