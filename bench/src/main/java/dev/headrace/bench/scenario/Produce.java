package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import dev.headrace.bench.rig.Scale;
import dev.headrace.bench.rig.Subject;
import dev.headrace.bench.rig.Throughput;
import dev.headrace.bench.rig.Topic;
import dev.headrace.bench.rig.Workload;
import java.util.List;
import java.util.Map;

/** Producers send as fast as they can. The subclasses differ in what the topic promises, or in the producers. */
abstract class Produce implements Scenario {
    private final String measure;
    private final Target target;

    Produce(String measure, Target target) {
        this.measure = measure;
        this.target = target;
    }

    abstract Map<String, String> topicSettings(Contender contender);

    Workload workload(Scale scale) {
        return Workload.DEFAULT;
    }

    /** Most rows only inform about CPU time. */
    Row judgeCpu(Row cpu) {
        return cpu;
    }

    @Override
    public final List<Row> run(Rig rig) {
        rig.warmUntilLevel(
                subject -> rig.writeAndRead(subject, topicSettings(subject.contender()), workload(rig.scale())));
        Results<Throughput> results = rig.alternate(contender -> trial(rig, rig.warmed(contender)));
        return List.of(
                results.row(measure + ", MB/s", Throughput::mbPerSecond).withTarget(target),
                judgeCpu(results.row("  broker CPU s/GB", Throughput::cpuSecondsPerGb)));
    }

    private Throughput trial(Rig rig, Subject subject) {
        Scale scale = rig.scale();
        try (Topic topic = subject.createTopic(topicSettings(subject.contender()), workload(scale))) {
            Throughput result = rig.measure(subject, () -> topic.produce(scale.produceTime(), scale.maxTopicBytes()));
            topic.readBack();
            return result;
        }
    }
}
