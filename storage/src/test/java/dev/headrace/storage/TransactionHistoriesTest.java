package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Batches;
import dev.headrace.protocol.records.Marker;
import dev.headrace.storage.TestLogs.Read;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.Test;

/**
 * Interleaves transactions with crashes, truncation, deletion and compaction, and compares what a committed reader gets
 * with a model. {@code -Dstorage.seeds=N} runs more seeds, and {@code -Dstorage.seed=N} one.
 */
class TransactionHistoriesTest {
    private static final int PRODUCERS = 4;

    private enum Kind {
        /** It is also cut back below its high watermark, as after an unclean election. */
        KEPT,
        TRIMMED,
        COMPACTED
    }

    /** One offset: a record, or a marker if that is null. A producer of -1 has no transaction. */
    private record Entry(int producer, Read record, boolean commit) {}

    private long compactions;
    private long filesSeen;

    @Test
    void aCommittedReaderGetsExactlyWhatWasCommitted() {
        Long only = Long.getLong("storage.seed");
        long first = only != null ? only : 0;
        long count = only != null ? 1 : Long.getLong("storage.seeds", 30);
        for (long seed = first; seed < first + count; seed++) {
            try {
                new History(seed).run();
            } catch (IOException | RuntimeException | AssertionError e) {
                throw new AssertionError(
                        "Replay with: mvn -pl storage -am test -Dtest=TransactionHistoriesTest -Dstorage.seed=" + seed,
                        e);
            }
        }
        if (count >= 30) {
            assertThat(compactions).as("compactions").isGreaterThan(count);
            assertThat(filesSeen).as("files of aborted transactions").isPositive();
        }
    }

    private final class History {
        private final Random random;
        private final SimulatedStore node;
        private final Kind kind;
        private final LogSettings settings;
        private final List<Entry> entries = new ArrayList<>();
        private Log log;
        private long acknowledged;
        private int values;

        History(long seed) {
            random = new Random(new SplittableRandom(seed).nextLong());
            node = new SimulatedStore(random.nextLong());
            kind = List.of(Kind.values()).get((int) (seed % 3));
            node.options = new StoreOptions(
                    256 << 10, 1 << 20, 500, 0, 10, random.nextBoolean() ? 256 : 1 << 16, Long.MAX_VALUE);
            LogSettings base = TestLogs.settings(random.nextBoolean(), random.nextBoolean() ? 600 : 20_000);
            settings = kind == Kind.COMPACTED
                    ? TestLogs.with(base, new LogSettings.Compaction(true, 0, 0, 10_000, 1_000))
                    : base;
        }

        void run() throws IOException {
            for (int life = 0; life < 4; life++) {
                log = node.log(0, settings);
                assertThat(log.endOffset()).isGreaterThanOrEqualTo(acknowledged);
                entries.subList((int) log.endOffset(), entries.size()).clear();
                check();
                node.disk.killAtChange(1 + random.nextInt(600));
                try {
                    for (int steps = 0; steps < 300 && !node.disk.isDown(); steps++) {
                        step();
                    }
                } catch (IOException e) {
                    assertThat(node.disk.isDown()).as("down, after " + e).isTrue();
                }
                compactions += node.store.counters().compactions();
                node.kill();
                if (random.nextBoolean()) {
                    node.disk.cutPower();
                    node.disk.restart();
                }
                filesSeen += node.files(0, ".aborted").size();
            }
        }

        private void step() throws IOException {
            int roll = random.nextInt(100);
            if (roll < 30) {
                write(random.nextInt(PRODUCERS + 1) - 1);
            } else if (roll < 50) {
                end(random.nextInt(PRODUCERS), random.nextBoolean());
            } else if (roll < 51) {
                for (int i = 0; i < SegmentAborts.MIN_TO_FILE; i++) {
                    write(0);
                    end(0, false);
                }
            } else if (roll < 63) {
                log.markCommitted(Math.max(0, log.syncedOffset() - random.nextInt(4)));
                acknowledged = Math.max(acknowledged, log.committedOffset());
            } else if (roll < 88) {
                node.store.submit();
                for (int tasks = random.nextInt(20); tasks > 0 && node.threads.runOne(); ) {
                    tasks--;
                }
            } else if (roll < 94) {
                node.clock.advanceMs(random.nextInt(4_000));
            } else if (roll < 96) {
                truncate();
            } else if (roll < 97 && kind == Kind.TRIMMED) {
                var unused = log.advanceStart(random.nextLong(log.committedOffset() + 1));
            } else {
                check();
            }
        }

        private void write(int producer) {
            String value = random.nextInt(8) == 0 ? null : "v" + values++;
            var read = new Read(entries.size(), node.clock.wallClockMs(), "key" + random.nextInt(20), value);
            var record = Batches.record(read.timestampMs(), read.key(), value);
            MemoryRecords batch = producer < 0
                    ? MemoryRecords.withRecords(Compression.NONE, record)
                    : MemoryRecords.withTransactionalRecords(Compression.NONE, producer, (short) 0, values, record);
            entries.add(new Entry(producer, read, false));
            TestLogs.append(log, Unpooled.wrappedBuffer(batch.buffer()), 0);
        }

        private void end(int producer, boolean commit) {
            entries.add(new Entry(producer, null, commit));
            TestLogs.append(
                    log, new Marker(producer, (short) 0, commit, 0, false).toBatch(node.clock.wallClockMs()), 0);
        }

        private void truncate() {
            long offset = Math.max(kind == Kind.KEPT ? 0 : acknowledged, entries.size() - random.nextInt(60));
            acknowledged = Math.min(acknowledged, offset);
            var done = log.truncateTo(offset);
            node.settle();
            if (!node.disk.isDown()) {
                assertThat(done).isCompleted();
                entries.subList((int) offset, entries.size()).clear();
            }
        }

        private void check() throws IOException {
            long highWatermark = log.committedOffset();
            Map<Integer, List<Read>> open = new HashMap<>();
            List<Read> committed = new ArrayList<>();
            for (Entry entry : entries.subList(0, (int) highWatermark)) {
                if (entry.producer() < 0) {
                    committed.add(entry.record());
                } else if (entry.record() != null) {
                    open.computeIfAbsent(entry.producer(), id -> new ArrayList<>())
                            .add(entry.record());
                } else if (open.containsKey(entry.producer())) {
                    List<Read> ended = open.remove(entry.producer());
                    committed.addAll(entry.commit() ? ended : List.of());
                }
            }
            long firstOpen = open.values().stream()
                    .mapToLong(reads -> reads.get(0).offset())
                    .min()
                    .orElse(highWatermark);
            long stable = Math.min(highWatermark, Math.max(log.startOffset(), firstOpen));
            assertThat(log.transactions().stableOffset(highWatermark)).isEqualTo(stable);

            List<Read> expected = committed.stream()
                    .filter(read -> read.offset() >= log.startOffset() && read.offset() < stable)
                    .sorted((one, other) -> Long.compare(one.offset(), other.offset()))
                    .toList();
            List<Read> actual = TestLogs.readCommitted(log, 1 + random.nextInt(3_000));
            if (kind == Kind.COMPACTED) {
                assertThat(expected.containsAll(actual))
                        .as("only committed records")
                        .isTrue();
                assertThat(latest(actual)).isEqualTo(latest(expected));
            } else {
                assertThat(actual).isEqualTo(expected);
            }
        }

        private static Map<String, String> latest(List<Read> reads) {
            Map<String, String> table = new HashMap<>();
            reads.forEach(read -> table.compute(read.key(), (key, before) -> read.value()));
            return table;
        }
    }

    @Test
    void openTransactionsAreWrittenAlikeInWhateverOrderTheyWereRead() {
        // These two share a bucket of a hash table.
        assertThat(rewritten(17, 1)).isEqualTo(rewritten(1, 17));
    }

    private static byte[] rewritten(long... openProducers) {
        ByteBuffer source = ByteBuffer.allocate(256).putLong(0).putInt(openProducers.length);
        for (long id : openProducers) {
            new Standing(new Standing.Open((short) 0, id), null).writeTo(source.putLong(id));
        }
        var transactions = new Transactions();
        transactions.readFrom(source.putInt(0).flip());
        ByteBuffer target = ByteBuffer.allocate(transactions.encodedBytes());
        transactions.writeTo(target);
        return target.array();
    }
}
