package dev.headrace.server.api.records;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WaitingFetchesTest {
    @Test
    void aWideFetchWaitsOnlyWhileThereIsRoomAndANarrowOneAlways() {
        var waiting = new WaitingFetches(100 * 1024);
        assertThat(waiting.enter(60)).isTrue();
        assertThat(waiting.enter(41)).isFalse();
        assertThat(waiting.enter(40)).isTrue();

        assertThat(waiting.enter(WaitingFetches.MAX_UNCOUNTED_PARTITIONS)).isTrue();
        waiting.leave(WaitingFetches.MAX_UNCOUNTED_PARTITIONS);
        waiting.leave(60);

        assertThat(waiting.enter(61)).isFalse();
        assertThat(waiting.enter(60)).isTrue();
    }
}
