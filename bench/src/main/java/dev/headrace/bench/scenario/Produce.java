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
import java.util.List;
import java.util.Map;

/** One producer sends as fast as it can. The subclasses differ in what the topic promises. */
abstract class Produce implements Scenario {
    private final String measure;
    private final Target target;

    Produce(String measure, Target target) {
        this.measure = measure;
        this.target = target;
    }

    abstract Map<String, String> topicSettings(Contender contender);

    /** Most rows only inform about CPU time. */
    Row judgeCpu(Row cpu) {
        return cpu;
    }

    @Override
    public final List<Row> run(Rig rig) {
        rig.warmUntilLevel(subject -> rig.writeAndRead(subject, topicSettings(subject.contender())));
        Results<Throughput> results = rig.alternate(contender -> trial(rig, rig.warmed(contender)));
        return List.of(
                results.row(measure + ", MB/s", Throughput::mbPerSecond).withTarget(target),
                judgeCpu(results.row("  broker CPU s/GB", Throughput::cpuSecondsPerGb)));
    }

    private Throughput trial(Rig rig, Subject subject) {
        Scale scale = rig.scale();
        try (Topic topic = subject.createTopic(topicSettings(subject.contender()))) {
            Throughput result = rig.measure(subject, () -> topic.produce(scale.produceTime(), scale.maxTopicBytes()));
            topic.readBack();
            return result;
        }
    }
}
