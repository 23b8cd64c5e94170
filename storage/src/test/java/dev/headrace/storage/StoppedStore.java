package dev.headrace.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.protocol.Batches;
import dev.headrace.protocol.records.Marker;
import dev.headrace.storage.TestLogs.Read;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/**
 * The files of a store that has stopped, with a bit of everything in them, and what its logs held.
 *
 * @param logs by index
 */
record StoppedStore(SortedMap<Path, byte[]> files, List<Held> logs) {
    static final StoreOptions OPTIONS = StoreOptions.DEFAULTS.withJournalBytes(128 << 10);
    static final TagQuery TAG = new TagQuery("tag", Set.of("rare"));

    /** How the store ended. */
    enum End {
        CLOSED,
        KILLED,
        POWER_CUT
    }

    /** All the records of a log, those of them that a read_committed consumer gets, and where the synced ones end. */
    record Held(List<Read> records, List<Read> committed, long syncedOffset) {}

    static StoppedStore after(End end) {
        try (var node = new SimulatedStore()) {
            node.options = OPTIONS;
            List<Log> logs = open(node);
            for (int i = 0; i < SegmentAborts.MIN_TO_FILE; i++) {
                transact(logs.get(1), i, false);
            }
            node.settle();
            write(node, logs, 10);
            logs.forEach(log -> log.markCommitted(log.endOffset()));
            node.complete(logs.get(0).advanceStart(3));
            indexTags(node);
            node.advanceMs(600_000);
            node.close();
            logs = open(node);
            write(node, logs, 4);
            // Long enough for the journal to attest its last write, but not for a checkpoint.
            for (int second = 0; second < 3; second++) {
                node.advanceMs(1_000);
            }
            var held = new ArrayList<Held>();
            for (Log log : logs) {
                held.add(new Held(
                        TestLogs.readAll(log, 1 << 20),
                        TestLogs.readCommitted(log, 1 << 20),
                        end == End.CLOSED ? log.endOffset() : log.syncedOffset()));
            }
            switch (end) {
                case CLOSED -> node.close();
                case KILLED -> node.kill();
                case POWER_CUT -> node.cutPower();
            }
            return new StoppedStore(filesOn(node.disk), held);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<Log> open(SimulatedStore node) throws IOException {
        return List.of(
                node.log(0, TestLogs.settings(true, 1_500)),
                node.log(1, TestLogs.settings(true, 1 << 20)),
                node.log(2, TestLogs.settings(false, 1_000)));
    }

    static void indexTags(SimulatedStore node) {
        node.store.tagIndex().indexOnly(Map.of(TestLogs.id(0).topicId(), Set.of("tag")));
    }

    private static void write(SimulatedStore node, List<Log> logs, int rounds) {
        for (int round = 0; round < rounds; round++) {
            for (Log log : List.of(logs.get(0), logs.get(2))) {
                var tagged = new SimpleRecord(
                        node.clock.wallClockMs() + round,
                        null,
                        ("tagged " + log.endOffset()).getBytes(UTF_8),
                        new Header[] {new RecordHeader("tag", "rare".getBytes(UTF_8))});
                Compression codec = round % 3 == 0 ? Compression.gzip().build() : Compression.NONE;
                MemoryRecords batch = MemoryRecords.withIdempotentRecords(
                        codec, 5, (short) 0, (int) log.endOffset(), Batches.record(1, "k", "x".repeat(40)), tagged);
                TestLogs.append(log, Unpooled.wrappedBuffer(batch.buffer()), (int) log.endOffset() / 12);
            }
            transact(logs.get(1), round, round % 2 == 0);
            node.settle();
        }
    }

    private static void transact(Log log, int number, boolean commit) {
        TestLogs.append(log, Batches.transactional(7, 0, (int) log.endOffset() / 2, "in " + number), 0);
        TestLogs.append(log, new Marker(7, (short) 0, commit, 1, false).toBatch(1), 0);
    }

    static SortedMap<Path, byte[]> filesOn(SimulatedDisk disk) throws IOException {
        Layout layout = SimulatedStore.LAYOUT;
        var files = new TreeMap<Path, byte[]>();
        for (Path directory : List.of(layout.directory(), layout.segments())) {
            for (String name : disk.list(directory)) {
                Path file = directory.resolve(name);
                if (!file.equals(layout.segments())) {
                    files.put(file, disk.readAll(file));
                }
            }
        }
        return files;
    }
}
