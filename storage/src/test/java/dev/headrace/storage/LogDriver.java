package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Batches;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Does random things to one log, and keeps its model in step. */
final class LogDriver {
    private final SimulatedStore node;
    private final Random random;
    private final int index;
    private final List<ByteBuf> buffers = new ArrayList<>();
    private final short[] producerEpochs = new short[LogModel.PRODUCERS];

    /** Earlier logs of this id whose deletion has not completed, oldest first. A crash may leave any one of them. */
    private final Deque<LogModel> undead = new ArrayDeque<>();

    private final Deque<CompletableFuture<Void>> deletions = new ArrayDeque<>();

    private LogModel model;
    private LogSettings settings;
    private Log log;
    private int leaderEpoch;
    private int values;
    private CompletableFuture<Void> pending;
    private Runnable whenComplete;
    private boolean endIsMoving;

    LogDriver(SimulatedStore node, Random random, int index) {
        this.node = node;
        this.random = random;
        this.index = index;
        this.model = new LogModel(index % 3 == 1, index % 3 == 2 || (index % 3 == 1 && random.nextBoolean()));
        this.settings = randomSettings();
    }

    private LogSettings randomSettings() {
        LogSettings base =
                TestLogs.settings(random.nextInt(3) > 0, 300 + random.nextInt(random.nextBoolean() ? 2_000 : 40_000));
        if (model.expires) {
            base = TestLogs.with(
                    base, new LogSettings.Retention(random.nextBoolean() ? -1 : 20_000, random.nextInt(20_000)));
        }
        return model.compacted ? TestLogs.with(base, new LogSettings.Compaction(true, 0.2, 0, 10_000, 3_000)) : base;
    }

    void act() throws IOException {
        int roll = random.nextInt(200);
        if (roll < 2) {
            deleteAndCreateAgain();
        } else if (endIsMoving) {
            return;
        } else if (roll < 150) {
            append();
        } else if (roll < 180) {
            model.commit(Math.max(0, log.writtenOffset() - random.nextInt(8)));
            log.markCommitted(model.committed);
        } else if (roll < 185) {
            settings = randomSettings();
            node.log(index, settings);
        } else if (roll < 190) {
            model.check(log);
        } else if (pending == null && roll < 195) {
            truncate();
        } else if (pending == null && model.expires) {
            advanceStart();
        }
    }

    private void append() {
        long baseOffset = model.end + (random.nextInt(15) == 0 ? random.nextInt(5) : 0);
        leaderEpoch += random.nextInt(20) == 0 ? 1 : 0;
        int producer = random.nextInt(LogModel.PRODUCERS + 1) - 1;
        short epoch =
                producer < 0 ? -1 : random.nextInt(30) == 0 ? ++producerEpochs[producer] : producerEpochs[producer];
        int sequence = producer < 0 ? -1 : values;
        var records = new ArrayList<TestLogs.Read>();
        for (int count = 1 + random.nextInt(4); records.size() < count; ) {
            int padding = random.nextInt(80) == 0 ? random.nextInt(40_000) : random.nextInt(100);
            String value = values++ + "x".repeat(padding);
            records.add(new TestLogs.Read(
                    baseOffset + records.size(),
                    node.clock.wallClockMs() - random.nextInt(5_000),
                    "key" + random.nextInt(25),
                    model.compacted && random.nextInt(6) == 0 ? null : value));
        }
        ByteBuf batch = Unpooled.wrappedBuffer(MemoryRecords.withIdempotentRecords(
                        baseOffset,
                        random.nextInt(10) == 0 ? Compression.gzip().build() : Compression.NONE,
                        producer,
                        epoch,
                        sequence,
                        leaderEpoch,
                        records.stream()
                                .map(read -> Batches.record(read.timestampMs(), read.key(), read.value()))
                                .toArray(SimpleRecord[]::new))
                .buffer());
        buffers.add(batch);
        model.append(new LogModel.Appended(baseOffset, leaderEpoch, producer, epoch, sequence, records));
        log.append(batch);
    }

    private void truncate() {
        // Below the high watermark, compaction may have removed records in favour of those that would now go.
        long lowest = model.compacted ? model.committed : 0;
        long offset = Math.max(lowest, model.end - 1 - random.nextInt(random.nextInt(4) == 0 ? 150 : 10));
        if (offset >= model.end || (model.compacted && splitsABatch(offset))) {
            return;
        }
        long belowTheStart = model.batches.stream()
                .filter(batch -> batch.endOffset() > offset)
                .mapToLong(LogModel.Appended::baseOffset)
                .reduce(Math.min(offset, log.startOffset()), Math::min);
        long kept = Math.max(model.beginTruncation(offset), belowTheStart);
        begin(log.truncateTo(offset), true, () -> {
            assertThat(log.endOffset()).as("end after truncation").isBetween(kept, offset);
            model.settleAt(log.endOffset());
        });
    }

    private boolean splitsABatch(long offset) {
        return model.batches.stream()
                .anyMatch(batch -> batch.baseOffset() < model.committed && batch.endOffset() > offset);
    }

    private void advanceStart() {
        boolean skips = random.nextInt(6) == 0;
        long offset = skips
                ? model.end + 1 + random.nextInt(10)
                : Math.min(model.end, log.startOffset() + random.nextInt(30));
        model.maxStart = Math.max(model.maxStart, offset);
        model.end = Math.max(model.end, offset);
        begin(log.advanceStart(offset), skips, () -> {
            model.minStart = Math.max(model.minStart, offset);
            model.synced = Math.max(model.synced, offset);
        });
    }

    private void begin(CompletableFuture<Void> future, boolean movesEnd, Runnable then) {
        pending = future;
        endIsMoving = movesEnd;
        whenComplete = then;
    }

    private void deleteAndCreateAgain() throws IOException {
        undead.add(model);
        deletions.add(node.store.delete(TestLogs.id(index)));
        model = new LogModel(model.compacted, model.expires);
        begin(null, false, null);
        log = node.log(index, settings);
    }

    /** Takes note of what the log has promised by now. */
    void observe() {
        while (!deletions.isEmpty() && succeeded(deletions.element())) {
            deletions.remove();
            undead.remove();
        }
        if (pending != null && succeeded(pending)) {
            whenComplete.run();
            begin(null, false, null);
        }
        assertThat(log.syncedOffset() <= log.writtenOffset() && log.writtenOffset() <= log.endOffset())
                .isTrue();
        if (!endIsMoving) {
            model.synced = Math.max(model.synced, log.syncedOffset());
            model.written = Math.max(model.written, log.writtenOffset());
        }
    }

    private static boolean succeeded(CompletableFuture<Void> future) {
        return future.isDone() && !future.isCompletedExceptionally();
    }

    /** With nothing left for the store to do, nothing may still be waiting. */
    void checkAtRest() {
        observe();
        assertThat(pending).isNull();
        assertThat(deletions).isEmpty();
        assertThat(log.writtenOffset()).isEqualTo(model.end);
        if (settings.syncAppends()) {
            assertThat(log.syncedOffset()).isEqualTo(model.end);
        }
    }

    /** The store was closed in order, so all that was appended is synced, unless a truncation was given up. */
    void closedCleanly() {
        observe();
        assertThat(deletions).isEmpty();
        if (!endIsMoving) {
            model.synced = model.end;
        }
    }

    void checkStopped() {
        assertThat(buffers).allMatch(buffer -> buffer.refCnt() == 0, "released");
        buffers.clear();
        assertThat(pending == null || pending.isDone())
                .as("the last change has ended")
                .isTrue();
        assertThat(deletions).allMatch(CompletableFuture::isDone);
    }

    void recover(boolean lostPower) throws IOException {
        log = node.log(index, settings);
        // The successors of a log are not written until it is gone, so whatever is found belongs to the first.
        boolean deletionHeld = undead.isEmpty() || log.endOffset() == 0;
        if (!deletionHeld) {
            assertThat(model.written)
                    .as("written by a log that the crash has undone")
                    .isZero();
            model = undead.element();
        }
        undead.clear();
        deletions.clear();
        begin(null, false, null);
        model.checkRecovered(log, lostPower);
    }
}
