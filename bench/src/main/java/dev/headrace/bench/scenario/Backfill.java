package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Table;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.GroupLimit;
import dev.headrace.bench.rig.Latency;
import dev.headrace.bench.rig.Rereader;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import dev.headrace.bench.rig.Subject;
import dev.headrace.bench.rig.Topic;
import dev.headrace.bench.rig.Transfer;
import dev.headrace.systemtests.harness.Processes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** What a group that reads a large topic from its start does to a live reader, and what a flow rule does about it. */
final class Backfill implements Scenario {
    private static final String LIMITED = "limited-backfill";
    private static final String FREE = "free-backfill";
    private static final double LIMIT_MB_PER_SECOND = 16;

    /** A slower backfill hurts less, so its rate belongs beside the latency. */
    private record Beside(Latency live, double backfillMbPerSecond) {
        @Override
        public String toString() {
            return live + " beside " + Table.number(backfillMbPerSecond) + " MB/s";
        }
    }

    /** Kafka has no rule to set, so its one latency stands in both rows, and it has no rates. */
    private record Trial(Beside unruled, Beside ruled, double limitedMbPerSecond, double freeMbPerSecond) {
        double errorPercent() {
            return 100 * Math.abs(limitedMbPerSecond / LIMIT_MB_PER_SECOND - 1);
        }

        @Override
        public String toString() {
            return Double.isNaN(limitedMbPerSecond)
                    ? unruled.toString()
                    : unruled + "; with a rule " + ruled + ", " + Table.number(limitedMbPerSecond) + " MB/s";
        }
    }

    @Override
    public String name() {
        return "backfill";
    }

    @Override
    public List<Row> run(Rig rig) {
        try (var topics = new FilledTopics(rig, rig.scale().maxTopicBytes())) {
            rig.rehearse(contender -> trial(rig, rig.warmed(contender), topics.of(contender)));
            Results<Trial> results =
                    rig.alternate(contender -> trial(rig, rig.warmed(contender), topics.of(contender)));
            return List.of(
                    results.row(
                            "Live reader's p99 during a backfill, ms",
                            trial -> trial.unruled().live().p99Ms()),
                    results.row(
                            "  the backfill meanwhile, MB/s",
                            trial -> trial.unruled().backfillMbPerSecond()),
                    results.row(
                            "The same p99 with a flow rule (Kafka has none), ms",
                            trial -> trial.ruled().live().p99Ms()),
                    results.row(
                            "  the backfill meanwhile, MB/s",
                            trial -> trial.ruled().backfillMbPerSecond()),
                    ofHeadrace(results.row("Group limited to 16 MB/s, MB/s", Trial::limitedMbPerSecond)),
                    ofHeadrace(results.row("  off its rule, %", Trial::errorPercent))
                            .withTarget(Target.atMost(15).alone()),
                    ofHeadrace(results.row("  another group on its topic meanwhile, MB/s", Trial::freeMbPerSecond)));
        }
    }

    private static Row ofHeadrace(Row row) {
        return new Row(row.measure(), row.headrace(), null, null);
    }

    @SuppressWarnings("try") // The rule and the readers act by being open.
    private static Trial trial(Rig rig, Subject subject, Topic history) {
        Duration time = rig.scale().produceTime().multipliedBy(rig.scale().warms() ? 3 : 1);
        Beside unruled = latencyBeside(FREE, history, rig, subject, time);
        if (subject.contender() == Contender.KAFKA) {
            return new Trial(unruled, unruled, Double.NaN, Double.NaN);
        }
        try (var rule = new GroupLimit(subject, LIMITED, (long) (LIMIT_MB_PER_SECOND * 1e6))) {
            Beside ruled = latencyBeside(LIMITED, history, rig, subject, time);
            try (var free = new Rereader(history, FREE);
                    var limited = new Rereader(history, LIMITED)) {
                Supplier<Transfer> ofFree = free.fromNow();
                Supplier<Transfer> ofLimited = limited.fromNow();
                Processes.sleep(time);
                return new Trial(
                        unruled,
                        ruled,
                        ofLimited.get().mbPerSecond(),
                        ofFree.get().mbPerSecond());
            }
        }
    }

    private static Beside latencyBeside(String group, Topic history, Rig rig, Subject subject, Duration time) {
        try (Topic live = subject.createTopic(Map.of())) {
            rig.settle();
            try (var backfill = new Rereader(history, group)) {
                Supplier<Transfer> read = backfill.fromNow();
                return new Beside(Latency.measure(live, time), read.get().mbPerSecond());
            }
        }
    }
}
