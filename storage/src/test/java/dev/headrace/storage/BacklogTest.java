package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Batches;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private static final int BATCHES = 30;

    private final SimulatedStore node = new SimulatedStore();

    @AfterEach
    void close() {
        node.close();
    }

    @Test
    void isTheBatchesBetweenTwoOffsetsWhetherFoundInMemoryOrAcrossSegments() throws IOException {
        Log log = node.log(0, TestLogs.settings(true, 2_000));
        List<Long> positions = new ArrayList<>(List.of(0L));
        for (int i = 0; i < BATCHES; i++) {
            TestLogs.append(
                    log, Batches.record(100L * i, "k", "v".repeat(10 * i)), Batches.record(100L * i + 1, "k", ""));
            node.settle();
            positions.add(log.sizeBytes());
        }
        assertThat(node.segments(0)).hasSizeGreaterThan(2);

        for (int offset = 0; offset <= 2 * BATCHES; offset++) {
            int first = offset / 2;
            for (int limit = (offset + 1) / 2; limit <= BATCHES; limit++) {
                Backlog expected = first == limit
                        ? Backlog.NONE
                        : new Backlog(positions.get(limit) - positions.get(first), 100L * first + 1);

                assertThat(log.backlog(offset, 2L * limit)).isEqualTo(expected);
                assertThat(log.recentBacklog(offset, 2L * limit)).isEqualTo(expected);
            }
        }
        node.advanceMs(20_000);
        assertThat(log.recentBacklog(0, 2)).isNull();
    }

    @Test
    void hasNoAgeWithoutATimestampOrWithOneInTheFuture() {
        assertThat(new Backlog(1, 400).ageMs(1_000)).isEqualTo(600);
        assertThat(new Backlog(1, -1).ageMs(1_000)).isZero();
        assertThat(new Backlog(1, 2_000).ageMs(1_000)).isZero();
    }
}
