package dev.headrace.replication.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.replication.simulation.Simulation.Workload;
import io.netty.util.ResourceLeakDetector;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import org.junit.jupiter.api.Test;

class SimulationTest {
    private static final int SEEDS = 300;
    private static final int TRANSFER_SEEDS = 40;

    @Test
    void theClusterKeepsItsGuaranteesUnderEveryKindOfFault() {
        var sweep = new Sweep();
        ResourceLeakDetector.Level level = ResourceLeakDetector.getLevel();
        // It records a stack trace at each use of a buffer. The other test runs with it.
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
        try {
            for (long seed = 1; seed <= SEEDS; seed++) {
                sweep.add(Simulation.run(Workload.RECORDS, seed, null));
            }
            for (long seed = 1; seed <= TRANSFER_SEEDS; seed++) {
                sweep.add(Simulation.run(Workload.TRANSFERS, seed, null));
            }
        } finally {
            ResourceLeakDetector.setLevel(level);
        }
        assertThat(sweep.times().keySet()).containsAll(EnumSet.allOf(Moment.class));
    }

    @Test
    void aSeedGivesOneHistoryWhetherOrNotItIsTraced() {
        for (long seed = 1; seed <= 4; seed++) {
            Workload workload = seed < 4 ? Workload.RECORDS : Workload.TRANSFERS;
            var first = new ByteArrayOutputStream();
            var second = new ByteArrayOutputStream();
            Simulation.Outcome outcome =
                    Simulation.run(workload, seed, new PrintStream(first, true, StandardCharsets.UTF_8));
            Simulation.run(workload, seed, new PrintStream(second, true, StandardCharsets.UTF_8));

            assertThat(second.toString(StandardCharsets.UTF_8))
                    .contains("FAULT")
                    .isEqualTo(first.toString(StandardCharsets.UTF_8));
            assertThat(Simulation.run(workload, seed, null)).isEqualTo(outcome);
        }
    }
}
