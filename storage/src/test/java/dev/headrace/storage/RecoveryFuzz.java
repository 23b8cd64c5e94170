package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.fuzz.FuzzTarget;
import dev.headrace.protocol.fuzz.Trial;
import dev.headrace.storage.TestLogs.Read;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;

/**
 * Damages a stopped store and starts it. It is refused untouched, or it opens; then no log gives a record that was not
 * written, or lacks a synced one without saying that it is damaged. With <i>forged</i> checksums the files may say
 * anything, so then it must only refuse in the same ways, and serve valid batches in order.
 *
 * <p>An input is a byte for the store, one that says whether to forge, and {@link FileEdit}s.
 */
abstract class RecoveryFuzz implements FuzzTarget {
    /** What came of a start, from best to worst. That of several logs is the worst one's. */
    enum Outcome {
        WHOLE,
        READ_FAILED,
        DAMAGED,
        REFUSED
    }

    private static final int MAX_EDITS = 8;

    private final List<StoppedStore> stores;
    private Outcome outcome;

    RecoveryFuzz(StoppedStore.End... ends) {
        stores = Stream.of(ends).map(StoppedStore::after).toList();
    }

    /** The files that are damaged. */
    abstract List<Path> victims(StoppedStore store);

    /** Where the samples' edits begin in one of them. */
    abstract IntStream places(byte[] file);

    /** For a test that keeps a finding: checks the store with these edits, whose checksums are forged. */
    Outcome checkForged(int store, FileEdit... edits) throws Exception {
        Trial.check(this, input(store, true, edits));
        return outcome;
    }

    /** Whether the damage is such that nothing could show what it has taken. */
    abstract boolean hidesLoss(StoppedStore store, Map<Path, byte[]> damaged);

    StoppedStore store(int index) {
        return stores.get(index % stores.size());
    }

    static byte[] input(int store, boolean forged, FileEdit... edits) {
        ByteBuffer encoded = ByteBuffer.allocate(edits.length * FileEdit.BYTES);
        Stream.of(edits).forEach(edit -> edit.writeTo(encoded));
        return FuzzTarget.input(encoded.array(), store, forged ? 1 : 0);
    }

    @Override
    public List<byte[]> samples() {
        var samples = new ArrayList<byte[]>();
        FileEdit.Kind[] kinds = FileEdit.Kind.values();
        for (int store = 0; store < stores.size(); store++) {
            samples.add(input(store, false));
            List<Path> victims = victims(store(store));
            for (int file = 0; file < victims.size(); file++) {
                for (int place :
                        places(store(store).files().get(victims.get(file))).toArray()) {
                    int turn = samples.size();
                    samples.add(input(store, turn % 2 == 0, new FileEdit(kinds[turn % kinds.length], file, place, 9)));
                }
            }
        }
        return samples;
    }

    @Override
    public long allowedBytes(byte[] input) {
        return 16 << 20;
    }

    @Override
    public void run(byte[] input) throws IOException {
        if (input.length < 2) {
            return;
        }
        StoppedStore store = store(Byte.toUnsignedInt(input[0]));
        boolean forged = (input[1] & 1) != 0;
        Map<Path, byte[]> files = damage(store, ByteBuffer.wrap(input).position(2), forged);
        try (var node = new SimulatedStore()) {
            node.options = StoppedStore.OPTIONS;
            lay(files, node);
            long changes = node.disk.changes();
            StoreInspector.Report report = node.verify();
            try {
                node.start();
            } catch (StoreRefusedException refused) {
                assertThat(node.disk.changes()).as("changes to a refused store").isEqualTo(changes);
                assertThat(node.disk.openFiles()).as("files left open").isZero();
                assertThat(report.isCorrupt()).as("inspection foretold it").isTrue();
                outcome = Outcome.REFUSED;
                return;
            }
            List<Log> logs = StoppedStore.open(node);
            outcome = Outcome.WHOLE;
            for (int index = 0; index < logs.size(); index++) {
                Log log = logs.get(index);
                try {
                    if (forged) {
                        assertValidBatches(log);
                    } else {
                        assertAsWritten(log, store.logs().get(index), !hidesLoss(store, files));
                    }
                    if (!forged || hasOriginalBatches(store, files)) {
                        lookUp(node, index, log, forged ? null : store.logs().get(index));
                    }
                } catch (IOException unreadable) {
                    outcome = Outcome.READ_FAILED;
                    node.settle();
                    assertThat(forged || (log.damage() != null && report.isCorrupt()))
                            .as("the log and an inspection know of %s", unreadable)
                            .isTrue();
                }
            }
            node.settle();
            assertThat(node.store.failure()).isNull();
            if (logs.stream().anyMatch(log -> log.damage() != null)) {
                outcome = Outcome.DAMAGED;
            }
        }
    }

    private Map<Path, byte[]> damage(StoppedStore store, ByteBuffer edits, boolean forged) {
        var files = new TreeMap<>(store.files());
        List<Path> victims = victims(store);
        for (int count = 0; count < MAX_EDITS && edits.remaining() >= FileEdit.BYTES; count++) {
            FileEdit edit = FileEdit.readFrom(edits);
            Path file = victims.get(edit.file() % victims.size());
            byte[] edited = files.compute(file, (same, bytes) -> edit.applyTo(bytes, forged));
            if (forged && edited != null) {
                Checksums.repair(file, edited);
            }
        }
        return files;
    }

    /** The records in a batch were checked when it was produced, and lookups rightly take its checksum for that. */
    private static boolean hasOriginalBatches(StoppedStore store, Map<Path, byte[]> files) {
        return files.keySet().stream()
                .filter(file -> file.toString().endsWith(".log") || file.equals(SimulatedStore.LAYOUT.journal()))
                .allMatch(file -> Arrays.equals(files.get(file), store.files().get(file)));
    }

    private static void lay(Map<Path, byte[]> files, SimulatedStore node) throws IOException {
        for (Path directory : List.of(
                SimulatedStore.DIRECTORY.getParent(), SimulatedStore.DIRECTORY, SimulatedStore.LAYOUT.segments())) {
            node.disk.createDirectory(directory);
        }
        for (Map.Entry<Path, byte[]> file : files.entrySet()) {
            node.overwrite(file.getKey(), 0, file.getValue());
        }
    }

    private static void assertAsWritten(Log log, StoppedStore.Held held, boolean lossShows) throws IOException {
        long end = log.writtenOffset();
        if (lossShows && log.damage() == null) {
            assertThat(end).as("the end of a log that claims to be whole").isGreaterThanOrEqualTo(held.syncedOffset());
        }
        assertThat(TestLogs.readAll(log, 1_000))
                .isEqualTo(held.records().stream()
                        .filter(record -> record.offset() < end)
                        .toList());
        assertThat(TestLogs.readCommitted(log, 4_000)).isEqualTo(held.committed());
    }

    private static void assertValidBatches(Log log) throws IOException {
        long end = log.writtenOffset();
        assertThat(log.startOffset()).isBetween(0L, end);
        for (long offset = log.startOffset(); offset < end; ) {
            try (LogSlice slice = log.read(new ReadRange(offset, end, 1_000, true).withAborted())) {
                if (slice.sizeBytes() == 0) {
                    return;
                }
                for (RecordBatch batch : TestLogs.copy(slice).batches()) {
                    batch.ensureValid();
                    assertThat(batch.nextOffset()).isGreaterThan(offset);
                    offset = batch.nextOffset();
                }
                assertThat(slice.endOffset()).isEqualTo(offset);
            }
        }
    }

    /** Reads by way of the indexes of time and of tags. What the log held is null if that says nothing any more. */
    private static void lookUp(SimulatedStore node, int index, Log log, StoppedStore.Held held) throws IOException {
        long end = log.writtenOffset();
        long timeMs = FakeScheduler.START_WALL_CLOCK_MS + 5;
        Optional<Long> found = log.firstAtOrAfter(timeMs, end).map(TimestampMatch::offset);
        if (held != null) {
            assertThat(found)
                    .isEqualTo(held.records().stream()
                            .filter(record -> record.timestampMs() >= timeMs && record.offset() < end)
                            .map(Read::offset)
                            .findFirst());
        }
        StoppedStore.indexTags(node);
        node.advanceMs(1_000);
        for (long offset = log.startOffset(); offset < end; ) {
            TagCandidates candidates = node.store
                    .tagIndex()
                    .read(TestLogs.id(index), StoppedStore.TAG, new ReadRange(offset, end, 1 << 20, true));
            if (candidates == null) {
                return;
            }
            assertThat(candidates.endOffset()).isGreaterThan(offset);
            if (held != null) {
                assertHasAllTagged(candidates, offset, held);
            }
            offset = candidates.endOffset();
        }
    }

    private static void assertHasAllTagged(TagCandidates candidates, long fromOffset, StoppedStore.Held held) {
        var offsets = new HashSet<Long>();
        MemoryRecords.readableRecords(candidates.batches().nioBuffer())
                .records()
                .forEach(record -> offsets.add(record.offset()));
        assertThat(held.records().stream()
                        .filter(record -> record.value().startsWith("tagged"))
                        .map(Read::offset)
                        .filter(offset -> offset >= fromOffset && offset < candidates.endOffset()))
                .allMatch(offsets::contains);
    }
}
