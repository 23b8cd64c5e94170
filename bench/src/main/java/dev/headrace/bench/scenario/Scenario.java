package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.rig.Layout;
import dev.headrace.bench.rig.Rig;
import java.util.List;

/** Something that is measured on both brokers. */
public interface Scenario {
    /** Every scenario, in running order. Those that launch their own brokers come first, with the machine empty. */
    static List<Scenario> all() {
        return List.of(
                new Planning(),
                new Launch(),
                new Embedded(),
                new IdleMemory(),
                new Restart(),
                new ProduceToPageCache(),
                new ProduceSyncedAgainstFlush(),
                new ProduceWithDefaults(),
                new Consume("Consume from the start"),
                new Views(),
                new FirstRecord(),
                new LoadedMemory(),
                new Backfill(),
                new GroupJoin(),
                new GroupCommits(),
                new GroupAssignment(),
                new Tls(),
                new ClusterGrowth(),
                ClusterProduce.toPageCache(),
                ClusterProduce.againstFlush(),
                ClusterProduce.withDefaults(),
                ClusterWorkload.largeBatches(),
                ClusterWorkload.smallRecords(),
                ClusterWorkload.manyProducers(),
                new ClusterReplay(),
                new ClusterLatency(),
                new Transactions(),
                new ClusterPartitions(),
                // A restarted node is cold again, so the kills come last.
                ClusterFailover.afterPause(),
                ClusterFailover.afterKill(),
                // It stops the shared brokers.
                new ClusterIdle());
    }

    /** The name on the command line. */
    String name();

    default Layout layout() {
        return Layout.ONE_NODE;
    }

    /** The names on the command line that select this scenario among others. */
    default List<String> selections() {
        return List.of(layout().groupName());
    }

    List<Row> run(Rig rig);
}
