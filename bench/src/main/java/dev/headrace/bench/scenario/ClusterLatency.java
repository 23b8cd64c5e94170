package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Latency;
import dev.headrace.bench.rig.Layout;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import dev.headrace.bench.rig.Subject;
import dev.headrace.bench.rig.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** From producer to consumer under a light, steady load. Headrace syncs on every replica and Kafka does not. */
final class ClusterLatency implements Scenario {
    @Override
    public String name() {
        return "cluster-latency";
    }

    @Override
    public Layout layout() {
        return Layout.THREE_NODES;
    }

    @Override
    public List<Row> run(Rig rig) {
        rig.contenders().forEach(rig::warmed);
        rig.rehearse(contender -> trial(rig, rig.warmed(contender)));
        Results<Latency> results = rig.alternate(contender -> trial(rig, rig.warmed(contender)));
        return List.of(
                results.row("3 nodes: end-to-end p99 at 1,000 records/s, ms", Latency::p99Ms)
                        .withTarget(Target.atMost(0.5)),
                results.row("  median, ms", Latency::medianMs));
    }

    private static Latency trial(Rig rig, Subject subject) {
        Duration time = rig.scale().produceTime().multipliedBy(2);
        try (Topic topic = subject.createTopic(Map.of())) {
            rig.settle();
            Latency latency = rig.profiled(subject, () -> Latency.measure(topic, time));
            topic.readBack();
            return latency;
        }
    }
}
