package dev.headrace.systemtests.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.systemtests.harness.Footprint;
import dev.headrace.systemtests.load.Anomalies;
import dev.headrace.systemtests.load.Anomaly;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LevelsTest {
    private static final int ROUNDS = 90;
    private static final Footprint USUAL = new Footprint(30_000, 20_000, 60, 100);
    private static final Footprint TWICE = new Footprint(60_000, 40_000, 120, 200);

    @Test
    void warmingUpAndABusyLastMomentAreNoLeak() {
        assertThat(judge(round -> round < 20 ? new Footprint(1, 1, 1, 1) : round == ROUNDS - 1 ? TWICE : USUAL)
                        .kinds())
                .isEmpty();
    }

    @Test
    void aLittleMoreOfAnythingInEachRoundIsALeak() {
        assertLeak("heap", round -> new Footprint(30_000 + 256 * round, 20_000, 60, 100));
        assertLeak("direct", round -> new Footprint(30_000, 20_000 + 512 * round, 60, 100));
        assertLeak("threads", round -> new Footprint(30_000, 20_000, 60 + round / 4, 100));
        assertLeak("open files", round -> new Footprint(30_000, 20_000, 60, 100 + round));
    }

    @Test
    void aQuietLastMomentHidesNoLeak() {
        assertLeak("heap", round -> round < 60 || round == ROUNDS - 1 ? USUAL : TWICE);
    }

    @Test
    void aProcessThatHasJustStartedCannotPassForLevel() {
        var levels = new Levels();
        levels.add(Map.of("a process", USUAL));
        assertThatThrownBy(() -> levels.check(new Anomalies())).hasMessageContaining("only 1 samples");
        assertThatThrownBy(() -> levels.add(Map.of("its successor", USUAL))).hasMessageContaining("would hide a leak");
    }

    @Test
    void workThatPassesToAnotherNodeIsNoLeak() {
        var levels = new Levels();
        for (int round = 0; round < ROUNDS; round++) {
            levels.add(round < 60 ? Map.of("a", TWICE, "b", USUAL) : Map.of("a", USUAL, "b", TWICE));
        }
        var anomalies = new Anomalies();
        assertThat(levels.check(anomalies)).last().asString().contains("threads 180, 180, 180");
        assertThat(anomalies.kinds()).isEmpty();
    }

    private static void assertLeak(String what, IntFunction<Footprint> inRound) {
        Anomalies anomalies = judge(inRound);
        assertThat(anomalies.kinds()).containsExactly(Anomaly.LEAK);
        assertThatThrownBy(anomalies::requireNone).hasMessageContaining("LEAK: " + what);
    }

    private static Anomalies judge(IntFunction<Footprint> inRound) {
        var levels = new Levels();
        IntStream.range(0, ROUNDS).forEach(round -> levels.add(Map.of("a node", inRound.apply(round))));
        var anomalies = new Anomalies();
        levels.check(anomalies);
        return anomalies;
    }
}
