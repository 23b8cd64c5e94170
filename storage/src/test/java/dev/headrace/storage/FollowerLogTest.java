package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.Batches;
import dev.headrace.storage.EpochHistory.EpochStart;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What replication asks of a log beyond what a lone node does. */
class FollowerLogTest {
    private static final LogSettings COMPACTED =
            TestLogs.with(TestLogs.settings(true, 1), new LogSettings.Compaction(true, 0, 0, Long.MAX_VALUE, 1_000));

    private final SimulatedStore node = new SimulatedStore();

    @AfterEach
    void close() {
        node.close();
    }

    private static void appendAt(Log log, long offset, int epoch, long producerId) {
        ByteBuf batch = Batches.buffer(MemoryRecords.withIdempotentRecords(
                Compression.NONE, producerId, (short) 0, 0, Batches.record(1, "k", "at " + offset)));
        Batch.place(batch, batch.readerIndex(), offset, epoch);
        log.append(batch);
    }

    private void put(Log log, String key, String value) {
        TestLogs.append(log, Batches.record(node.clock.wallClockMs(), key, value));
        node.settle();
        log.markCommitted(log.endOffset());
    }

    @Test
    void aCopyWithGapsAdoptsTheLeadersHistoriesAndKeepsThemThroughAPowerCut() throws IOException {
        Log leader = node.log(0, TestLogs.FSYNC);
        for (int i = 0; i < 6; i++) {
            appendAt(leader, i, i, 100 + i);
        }
        Log follower = node.log(1, TestLogs.FSYNC);
        appendAt(follower, 3, 3, 103);
        appendAt(follower, 5, 5, 105);
        var moved = follower.advanceStart(2);
        var adopted = follower.histories().adopt(leader.histories().encode());
        assertThat(follower.histories().epochs()).isEqualTo(leader.histories().epochs());
        node.complete(moved);
        node.complete(adopted);
        appendAt(follower, 6, 6, 106);
        node.settle();
        node.cutPower();

        follower = node.log(1, TestLogs.FSYNC);
        assertThat(follower.startOffset()).isEqualTo(2);
        assertThat(TestLogs.values(follower)).containsExactly("at 3", "at 5", "at 6");
        assertThat(follower.histories().epochs().starts()).hasSize(7);
        assertThat(follower.histories().producer(100))
                .isNotNull()
                .isEqualTo(leader.histories().producer(100));
        assertThat(follower.histories().producer(106)).isNotNull();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCutAtTheStartDoesNotFallBackOverTheGapBeforeIt(boolean heldOlderRecords) throws IOException {
        Log leader = node.log(0, TestLogs.FSYNC);
        appendAt(leader, 0, 1, 100);
        appendAt(leader, 22, 2, 101);
        appendAt(leader, 23, 5, 102);
        Log follower = node.log(1, TestLogs.FSYNC);
        if (heldOlderRecords) {
            appendAt(follower, 0, 1, 100);
        }
        appendAt(follower, 23, 5, 102);
        node.complete(follower.histories().adopt(leader.histories().encode()));
        node.complete(follower.advanceStart(23));

        node.complete(follower.truncateTo(23));
        node.cutPower();

        follower = node.log(1, TestLogs.FSYNC);
        assertThat(follower.startOffset()).isEqualTo(23);
        assertThat(follower.endOffset()).isEqualTo(23);
        assertThat(follower.histories().epochs().starts()).containsExactly(new EpochStart(1, 0), new EpochStart(2, 22));
        assertThat(follower.histories().producer(101)).isNotNull();
        assertThat(follower.histories().producer(102)).isNull();
        node.appendEach(follower, "next");
        assertThat(TestLogs.values(follower)).containsExactly("next");
    }

    @Test
    void historiesArePartialFromAGapUntilTheyAreAdoptedAlsoAcrossAPowerCut() throws IOException {
        Log leader = node.log(0, TestLogs.FSYNC);
        node.appendEach(leader, "a", "b", "c");
        appendAt(node.log(1, TestLogs.FSYNC), 2, 0, 7);
        node.settle();
        assertThat(node.log(1, TestLogs.FSYNC).histories().arePartial()).isTrue();
        node.cutPower();
        node.complete(node.log(2, TestLogs.FSYNC).advanceStart(3));
        node.cutPower();

        leader = node.log(0, TestLogs.FSYNC);
        assertThat(leader.histories().arePartial()).isFalse();
        for (int index = 1; index <= 2; index++) {
            Log follower = node.log(index, TestLogs.FSYNC);
            assertThat(follower.histories().arePartial()).isTrue();
            node.complete(follower.histories().adopt(leader.histories().encode()));
            assertThat(follower.histories().arePartial()).isFalse();
        }
    }

    @Test
    void refusesHistoriesOfAnotherOffsetOrVersionOrCutShort() throws IOException {
        Log log = node.log(0, TestLogs.FSYNC);
        byte[] early = log.histories().encode();
        appendAt(log, 0, 1, 7);
        byte[] newer = log.histories().encode();
        newer[0]++;
        byte[] cut = Arrays.copyOf(log.histories().encode(), 20);

        for (byte[] bad : new byte[][] {early, newer, cut}) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> log.histories().adopt(bad));
        }
        assertThat(log.histories().producer(7)).isNotNull();
    }

    @Test
    void theCommittedOffsetOutlivesARestartButNotATruncation() throws IOException {
        Log log = node.log(0, TestLogs.FSYNC);
        node.appendEach(log, "a", "b", "c");
        node.advanceMs(Checkpointer.MAX_INTERVAL_MS);
        log.markCommitted(2);
        node.close();

        log = node.log(0, TestLogs.FSYNC);
        assertThat(log.committedOffset()).isEqualTo(2);
        node.complete(log.truncateTo(1));
        assertThat(log.committedOffset()).isEqualTo(1);
    }

    @Test
    void theCompactedOffsetIsAnnouncedOnlyOnceItIsDurable() throws IOException {
        Log log = node.log(0, COMPACTED);
        put(log, "a", "1");
        put(log, "a", "2");
        put(log, "z", "1");
        var announced = new AtomicLong();
        log.onChange(() -> announced.set(log.compactedOffset()));
        node.threads.stall(SeededThreads.Role.CHECKPOINTER);
        node.advanceMs(1_000);
        assertThat(TestLogs.values(log)).containsExactly("2", "1");
        assertThat(log.compactedOffset()).isZero();

        node.threads.stall();
        node.settle();
        assertThat(announced).hasValue(2);
        node.cutPower();
        assertThat(node.log(0, COMPACTED).compactedOffset()).isEqualTo(2);
    }

    @Test
    void tombstonesGoOnlyBelowTheLimitAndWaitForItWithoutFurtherPasses() throws IOException {
        node.tombstoneLimitOffset = 0;
        Log log = node.log(0, COMPACTED);
        put(log, "a", null);
        put(log, "b", null);
        put(log, "z", "1");
        node.advanceMs(1_000);
        node.advanceMs(5_000);
        assertThat(TestLogs.values(log)).hasSize(3);

        log.allowTombstoneRemovalBelow(1);
        node.advanceMs(1_000);
        node.advanceMs(1_000);
        assertThat(TestLogs.readAll(log, 1)).map(TestLogs.Read::key).containsExactly("b", "z");
        assertThat(node.store.counters().compactions()).isEqualTo(2);

        log.allowTombstoneRemovalBelow(2);
        node.advanceMs(1_000);
        assertThat(TestLogs.values(log)).containsExactly("1");
    }
}
