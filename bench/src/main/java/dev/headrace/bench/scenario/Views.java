package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import dev.headrace.bench.rig.TaggedTopic;
import dev.headrace.bench.rig.TaggedTopic.Filter;
import dev.headrace.bench.rig.TaggedTopic.Pass;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** One consumer wants one record in a hundred. Headrace's reads a view; Kafka's reads everything and filters it. */
final class Views implements Scenario {
    @Override
    public String name() {
        return "views";
    }

    @Override
    public List<Row> run(Rig rig) {
        Map<Contender, TaggedTopic> topics = new EnumMap<>(Contender.class);
        try {
            for (Contender contender : rig.contenders()) {
                topics.put(
                        contender,
                        new TaggedTopic(rig.warmed(contender), rig.scale().maxTopicBytes()));
            }
            Function<Contender, TaggedTopic> topicOf = contender -> Objects.requireNonNull(topics.get(contender));
            Results<Pass> byTag = measure(rig, topicOf, Filter.TAG);
            Results<Pass> byExpression = measure(rig, topicOf, Filter.EXPRESSION);
            return List.of(
                    byTag.row(
                                    "Read 1% by tag, MB/s of the topic",
                                    pass -> pass.covered().mbPerSecond())
                            .withTarget(Target.atLeast(3.0)),
                    byTag.row("  MB sent to the reader", Pass::receivedMb).withTarget(Target.atMost(0.03)),
                    byTag.row("  broker CPU s/GB", pass -> pass.covered().cpuSecondsPerGb()),
                    byExpression.row(
                            "Read 1% by CEL, MB/s of the topic",
                            pass -> pass.covered().mbPerSecond()),
                    byExpression.row("  MB sent to the reader", Pass::receivedMb),
                    byExpression.row("  broker CPU s/GB", pass -> pass.covered().cpuSecondsPerGb()));
        } finally {
            topics.values().forEach(TaggedTopic::close);
        }
    }

    private static Results<Pass> measure(Rig rig, Function<Contender, TaggedTopic> topicOf, Filter filter) {
        rig.warmUntilLevel(subject -> topicOf.apply(subject.contender()).read(filter));
        return rig.alternate(contender -> topicOf.apply(contender).measure(rig, filter));
    }
}
