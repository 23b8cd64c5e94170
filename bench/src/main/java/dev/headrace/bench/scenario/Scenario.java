package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.rig.Rig;
import java.util.List;

/** Something that is measured on both brokers. */
public interface Scenario {
    /** Every scenario, in running order. Those that launch their own brokers come first, with the machine empty. */
    static List<Scenario> all() {
        return List.of(
                new Launch(),
                new IdleMemory(),
                new ProduceToPageCache(),
                new ProduceSyncedAgainstFlush(),
                new ProduceWithDefaults(),
                new Consume(),
                new FirstRecord(),
                new LoadedMemory());
    }

    /** The name on the command line. */
    String name();

    List<Row> run(Rig rig);
}
