package dev.headrace.bench.rig;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WarmUpTest {
    private static WarmUp after(WarmUp warmUp, long... mbPerSecond) {
        for (long rate : mbPerSecond) {
            warmUp.add(new Transfer(rate * 1_000_000, 1_000_000_000));
        }
        return warmUp;
    }

    @Test
    void lastsWhileThroughputRisesDespiteOneSlowRun() {
        var warmUp = after(new WarmUp(3, 0), 50, 70, 90, 110, 130, 40);
        assertThat(warmUp.isOver()).isFalse();

        assertThat(after(warmUp, 131, 129).isLevel()).isFalse();
        assertThat(after(warmUp, 130, 132).isLevel()).isTrue();
    }

    @Test
    void earlyPlateauDoesNotCount() {
        var warmUp = after(new WarmUp(1, 300_000_000), 100, 100);
        assertThat(warmUp.isOver()).isFalse();

        assertThat(after(warmUp, 100).isLevel()).isTrue();
    }

    @Test
    void givesUpAndSaysSo() {
        var warmUp = after(new WarmUp(1, 0), 1, 2, 3, 4, 5, 6, 7, 8, 9, 10);

        assertThat(warmUp.isOver()).isTrue();
        assertThat(warmUp.toString()).startsWith("STILL RISING");
    }
}
