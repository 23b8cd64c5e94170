package dev.headrace.server.usage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.FakeScheduler;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class TrafficHistoryTest {
    private final FakeScheduler clock = new FakeScheduler();
    private final AtomicLong received = new AtomicLong(999);
    private final TrafficHistory history = new TrafficHistory(received::get, () -> 2 * received.get(), clock);

    @Test
    void stepsEndAtCommonTimesAndOnlyTheLatestAreKept() {
        clock.advanceMs(0);
        for (int second = 0; second < 1000; second++) {
            received.addAndGet(second < 500 ? 100 : 300);
            clock.advanceMs(1000);
        }

        List<Usage.Rate> rates = history.rates();
        assertThat(rates)
                .hasSize(TrafficHistory.MAX_STEPS)
                .allMatch(rate -> rate.timeMs() % TrafficHistory.STEP_MS == 0);
        assertThat(rates.get(0).receivedBytesPerSecond()).isEqualTo(100);
        assertThat(rates.get(rates.size() - 1).sentBytesPerSecond()).isEqualTo(600);

        history.close();
        clock.advanceMs(60_000);
        assertThat(history.rates()).isEqualTo(rates);
    }
}
