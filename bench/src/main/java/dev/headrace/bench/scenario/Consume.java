package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import dev.headrace.bench.rig.Throughput;
import java.util.List;

/** One consumer reads a topic from its start. It joins no group, so that no rebalance is timed. */
final class Consume implements Scenario {
    private final String measure;

    Consume(String measure) {
        this.measure = measure;
    }

    @Override
    public String name() {
        return "consume";
    }

    @Override
    public List<Row> run(Rig rig) {
        try (var topics = new FilledTopics(rig, rig.scale().maxTopicBytes())) {
            rig.warmUntilLevel(subject -> topics.of(subject.contender()).readBack());
            Results<Throughput> results =
                    rig.alternate(contender -> rig.measure(rig.warmed(contender), topics.of(contender)::readBack));
            return List.of(
                    results.row(measure + ", MB/s", Throughput::mbPerSecond).withTarget(Target.atLeast(1.0)),
                    results.row("  broker CPU s/GB", Throughput::cpuSecondsPerGb));
        }
    }
}
