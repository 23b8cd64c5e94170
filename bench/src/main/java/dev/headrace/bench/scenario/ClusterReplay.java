package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.rig.Layout;
import dev.headrace.bench.rig.MachineLimits;
import dev.headrace.bench.rig.Replay;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import dev.headrace.bench.rig.Scale;
import dev.headrace.bench.rig.Subject;
import dev.headrace.bench.rig.Throughput;
import dev.headrace.bench.rig.Transfer;
import java.util.ArrayList;
import java.util.List;

/** The brokers' own limit, found by a client that costs next to nothing, beside those of the disk and the loopback. */
final class ClusterReplay implements Scenario {
    private record Run(Throughput broker, double clientCpuSecondsPerGb) {
        @Override
        public String toString() {
            return broker.toString();
        }
    }

    @Override
    public String name() {
        return "cluster-replay";
    }

    @Override
    public Layout layout() {
        return Layout.THREE_NODES;
    }

    @Override
    public List<Row> run(Rig rig) {
        List<Row> rows = new ArrayList<>(replay(rig, "fsync", new ProduceWithDefaults()));
        // It differs only by a topic setting, which a smoke run has already tried.
        if (rig.scale().warms()) {
            rows.addAll(replay(rig, "page-cache", new ProduceToPageCache()));
        }
        Results<MachineLimits> limits = rig.alternate(contender -> {
            rig.settle();
            return MachineLimits.measure(rig.scale());
        });
        rows.add(limits.row(
                "The disk alone, written and synced in each broker's turn, MB/s", MachineLimits::diskMbPerSecond));
        rows.add(limits.row("The loopback alone, likewise, MB/s", MachineLimits::loopbackMbPerSecond));
        return rows;
    }

    private static List<Row> replay(Rig rig, String durability, Produce promise) {
        rig.warmUntilLevel(subject -> untimed(rig.scale(), subject, promise));
        Results<Run> results = rig.alternate(contender -> trial(rig, rig.warmed(contender), promise));
        return List.of(
                results.row(
                        "3 nodes: replayed requests, " + durability + ", against Kafka's defaults, MB/s",
                        run -> run.broker().mbPerSecond()),
                results.row("  broker CPU s/GB", run -> run.broker().cpuSecondsPerGb()),
                results.row("  client CPU s/GB", Run::clientCpuSecondsPerGb));
    }

    private static Transfer untimed(Scale scale, Subject subject, Produce promise) {
        try (var replay = new Replay(subject, promise.topicSettings(subject.contender()))) {
            Transfer sent = replay.run(scale.produceTime(), scale.maxTopicBytes());
            replay.readBack();
            return sent;
        }
    }

    private static Run trial(Rig rig, Subject subject, Produce promise) {
        Scale scale = rig.scale();
        try (var replay = new Replay(subject, promise.topicSettings(subject.contender()))) {
            Throughput result = rig.measure(subject, () -> replay.run(scale.produceTime(), scale.maxTopicBytes()));
            replay.readBack();
            return new Run(result, replay.clientCpuSecondsPerGb());
        }
    }
}
