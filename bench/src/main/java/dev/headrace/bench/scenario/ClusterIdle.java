package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.IdleCluster;
import dev.headrace.bench.rig.Layout;
import dev.headrace.bench.rig.Results;
import dev.headrace.bench.rig.Rig;
import dev.headrace.bench.rig.Subject;
import dev.headrace.bench.rig.Trouble;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What tens of thousands of idle partitions cost each node, and how long their failover takes. */
final class ClusterIdle implements Scenario {
    private record Run(IdleCluster.Rest rest, IdleCluster.Recovery recovery) {}

    @Override
    public String name() {
        return "cluster-idle";
    }

    @Override
    public Layout layout() {
        return Layout.THREE_NODES;
    }

    @Override
    public List<Row> run(Rig rig) {
        // A measurement needs nodes that earlier loads have not grown, and nothing beside them.
        if (rig.scale().warms()) {
            rig.stopBrokers();
        }
        List<String> kafkaFailures = new ArrayList<>();
        Results<Run> results = rig.alternate(rig.contendersToKill(), 1, contender -> {
                    try {
                        return trial(rig, rig.started(contender), kafkaFailures);
                    } finally {
                        rig.stopBrokers();
                    }
                })
                .keep(run -> run);

        int partitions = rig.scale().idleTopics() * rig.scale().widePartitions();
        return Stream.of(
                        results.row(
                                        "3 nodes: " + partitions + " idle partitions, % of a core on a node",
                                        run -> run.rest().percentOfCore())
                                .withTarget(Target.atMost(5).alone()),
                        results.row(
                                        "  resident memory of a node, MB",
                                        run -> run.rest().residentMb())
                                .withTarget(Target.atMost(1000).alone()),
                        results.row("  open files of a node", run -> run.rest().openFiles())
                                .withTarget(Target.atMost(2000).alone()),
                        results.row(
                                        "  failover after kill -9 of the controller, s",
                                        run -> run.recovery().seconds())
                                .withTarget(Target.atMost(5).alone()),
                        results.row(
                                "  until each has taken another record, s",
                                run -> run.recovery().allWrittenSeconds()))
                .map(row -> kafkaFailures.isEmpty() ? row : row.withKafkaFailure(kafkaFailures.get(0)))
                .toList();
    }

    /** Kafka may be unable to hold so many partitions, which is a result. Headrace must, and neither may lose a record. */
    private static Optional<Run> trial(Rig rig, Subject subject, List<String> kafkaFailures) {
        long startNanos = System.nanoTime();
        try (var cluster = new IdleCluster(subject, rig.scale())) {
            Run run;
            try {
                cluster.fill();
                run = new Run(cluster.rest(rig), cluster.killController());
            } catch (RuntimeException e) {
                if (subject.contender() != Contender.KAFKA || !rig.scale().warms()) {
                    throw e;
                }
                kafkaFailures.add("Kafka did not get through cluster-idle. It had " + cluster.filledPartitions()
                        + " partitions when it was given up after "
                        + Duration.ofNanos(System.nanoTime() - startNanos).toSeconds() + " s: " + e + ". "
                        + Trouble.of(subject));
                return Optional.empty();
            }
            cluster.readBack();
            return Optional.of(run);
        }
    }
}
