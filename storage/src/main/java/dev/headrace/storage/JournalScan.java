package dev.headrace.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads what the journal holds beyond a checkpoint. It looks at every block, so it finds the writes after any damage,
 * and they tell a torn tail from corruption: a write that a later one calls synced was once whole.
 */
final class JournalScan {
    private static final int SCAN_BYTES = 1 << 20;

    /**
     * An entry that replay has to apply.
     *
     * @param journalPosition where its bytes lie, or roughly where they lay if they are not intact
     */
    record Found(JournalEntry entry, long journalPosition, boolean intact) {}

    private record Located(JournalWrite write, long position) {
        long payloadPosition() {
            return position + JournalWrite.HEADER_BYTES;
        }

        long tablePosition() {
            return payloadPosition() + write.payloadBytes();
        }
    }

    private final DiskFile file;
    private final Path path;
    private final Consumer<Finding> findings;
    private final NavigableMap<Long, Located> writes = new TreeMap<>();
    private final List<Found> found = new ArrayList<>();

    private JournalScan(DiskFile file, Path path, Consumer<Finding> findings) {
        this.file = file;
        this.path = path;
        this.findings = findings;
    }

    /** The entries, in the order in which they were written. */
    static List<Found> read(DiskFile file, Path path, Checkpoint.JournalStart start, Consumer<Finding> findings)
            throws IOException {
        var scan = new JournalScan(file, path, findings);
        scan.locateWrites(start);
        if (!scan.writes.isEmpty()) {
            JournalWrite last = scan.writes.lastEntry().getValue().write();
            for (long sequence = start.sequence(); sequence <= last.lastSynced(); sequence++) {
                scan.readSynced(sequence);
            }
            scan.readTail(scan.writes.lastEntry().getValue());
        }
        return scan.found;
    }

    private void locateWrites(Checkpoint.JournalStart start) throws IOException {
        long size = file.size();
        long knownSize = start.fileBytes();
        ByteBuffer blocks = ByteBuffer.allocate((int) Math.min(SCAN_BYTES, size));
        for (long position = Disk.BLOCK_BYTES; position < size; position += SCAN_BYTES) {
            file.read(blocks.clear(), position);
            blocks.flip();
            for (int at = 0; at < blocks.limit(); at += Disk.BLOCK_BYTES) {
                JournalWrite write = JournalWrite.readFrom(blocks, at, start.nonce());
                if (write != null && write.sequence() >= start.sequence()) {
                    writes.put(write.sequence(), new Located(write, position + at));
                    knownSize = Math.max(knownSize, write.fileBytes());
                }
            }
        }
        if (size < knownSize) {
            throw new StoreRefusedException(
                    path, size, "has been cut from " + knownSize + " to " + size + " bytes", Recovery.RESTORE);
        }
    }

    private void readSynced(long sequence) throws IOException {
        Located located = writes.get(sequence);
        List<JournalEntry> entries =
                located == null ? null : located.write().table().read(file, located.tablePosition());
        if (located != null && entries != null) {
            found.addAll(check(located, entries));
            return;
        }
        Located next = writes.get(sequence + 1);
        if (next != null) {
            entries = next.write()
                    .previous()
                    .read(file, next.tablePosition() + next.write().table().sizeBytes());
        }
        long position = located != null ? located.position() : positionAfter(writes.lowerEntry(sequence));
        if (entries == null) {
            throw new StoreRefusedException(
                    path,
                    position,
                    "is damaged from byte " + position + " on, too widely to tell which logs have lost records",
                    Recovery.RESTORE);
        }
        findings.accept(new Finding(
                Finding.Kind.REPAIRABLE,
                path,
                position,
                Finding.NO_OFFSET,
                "the header or table of a synced write is damaged"));
        if (located != null) {
            found.addAll(check(located, entries));
        } else {
            entries.forEach(entry -> found.add(new Found(entry, position, false)));
        }
    }

    private void readTail(Located last) throws IOException {
        List<JournalEntry> entries = last.write().table().read(file, last.tablePosition());
        List<Found> checked = entries == null ? List.of() : check(last, entries);
        if (entries != null && checked.stream().allMatch(Found::intact)) {
            found.addAll(checked);
        } else {
            findings.accept(new Finding(
                    Finding.Kind.TORN_TAIL, path, last.position(), Finding.NO_OFFSET, "the last write is incomplete"));
        }
    }

    private List<Found> check(Located located, List<JournalEntry> entries) throws IOException {
        ByteBuffer payload =
                FileFormat.read(file, located.payloadPosition(), located.write().payloadBytes());
        var checked = new ArrayList<Found>(entries.size());
        int at = 0;
        for (JournalEntry entry : entries) {
            boolean intact = at + entry.length() <= payload.limit()
                    && FileFormat.checksum(payload, at, entry.length()) == entry.checksum();
            checked.add(new Found(entry, located.payloadPosition() + at, intact));
            at += entry.length();
        }
        return checked;
    }

    private static long positionAfter(Map.@Nullable Entry<Long, Located> earlier) {
        if (earlier == null) {
            return Disk.BLOCK_BYTES;
        }
        JournalWrite write = earlier.getValue().write();
        long end = earlier.getValue().tablePosition()
                + write.table().sizeBytes()
                + write.previous().sizeBytes();
        return (end + Disk.BLOCK_BYTES - 1) / Disk.BLOCK_BYTES * Disk.BLOCK_BYTES;
    }
}
