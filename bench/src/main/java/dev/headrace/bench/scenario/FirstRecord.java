package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import dev.headrace.bench.rig.Topic;
import java.util.List;

/** How long the first member of a new group waits for a record that is already there. */
final class FirstRecord implements Scenario {
    private static final long TOPIC_BYTES = 1_000_000;

    private int groupCount;

    @Override
    public String name() {
        return "first-record";
    }

    @Override
    public List<Row> run(Rig rig) {
        try (var topics = new FilledTopics(rig, TOPIC_BYTES)) {
            // A broker's very first group also pays for creating the offsets topic.
            rig.rehearse(contender -> joinNewGroup(topics.of(contender)));
            Results<Double> results = rig.alternate(contender -> {
                rig.settle();
                return rig.profiled(rig.warmed(contender), () -> joinNewGroup(topics.of(contender)));
            });
            return List.of(results.row("A new group's first record, s", Double::doubleValue)
                    .withTarget(Target.atMost(0.2)));
        }
    }

    private double joinNewGroup(Topic topic) {
        return topic.secondsToFirstRecord("group-" + groupCount++);
    }
}
