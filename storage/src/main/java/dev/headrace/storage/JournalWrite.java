package dev.headrace.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The header of one write to the journal, which starts a block. After it come the entries' bytes, the table of the
 * entries, and the table of the write before. That copy tells which logs a damaged write held.
 *
 * @param lastSynced the last write that was synced when this one began
 * @param fileBytes the journal's size at that sync
 */
record JournalWrite(long sequence, long lastSynced, long fileBytes, int payloadBytes, Table table, Table previous) {
    static final int HEADER_BYTES = 64;
    static final int MAX_BYTES = 2 << 20;

    /** The size and checksum of a table of entries. */
    record Table(int entries, int checksum) {
        int sizeBytes() {
            return entries * JournalEntry.BYTES;
        }

        /** Appends the entries to the buffer. */
        static Table write(List<JournalEntry> entries, ByteBuffer target) {
            int from = target.position();
            entries.forEach(entry -> entry.writeTo(target));
            return new Table(entries.size(), FileFormat.checksum(target, from, target.position() - from));
        }

        /** Null if the table is damaged. */
        @Nullable
        List<JournalEntry> read(ByteSource journal, long position) throws IOException {
            ByteBuffer bytes = FileFormat.read(journal, position, sizeBytes());
            if (bytes.limit() < sizeBytes() || FileFormat.checksum(bytes, 0, sizeBytes()) != checksum) {
                return null;
            }
            var table = new ArrayList<JournalEntry>(entries);
            while (bytes.hasRemaining()) {
                table.add(JournalEntry.readFrom(bytes));
            }
            boolean possible = table.stream().allMatch(JournalEntry::isPossible)
                    && table.stream().mapToLong(JournalEntry::length).sum() <= MAX_BYTES;
            return possible ? table : null;
        }
    }

    /** The file's first block holds only its format. */
    static ByteBuffer fileHeader() {
        return FileFormat.seal(FileFormat.JOURNAL.begin(Disk.BLOCK_BYTES));
    }

    /** Puts the header at the start of the buffer, leaving its position alone. */
    void writeTo(ByteBuffer target, long nonce) {
        ByteBuffer header = target.slice(0, HEADER_BYTES);
        header.putLong(nonce)
                .putLong(sequence)
                .putLong(lastSynced)
                .putLong(fileBytes)
                .putInt(payloadBytes);
        header.putInt(table.entries()).putInt(table.checksum());
        header.putInt(previous.entries()).putInt(previous.checksum()).putLong(0);
        FileFormat.seal(header);
    }

    /** Null unless an intact header of this run starts at the index. */
    static @Nullable JournalWrite readFrom(ByteBuffer source, int at, long nonce) {
        int covered = HEADER_BYTES - Integer.BYTES;
        if (at + HEADER_BYTES > source.limit()
                || source.getLong(at) != nonce
                || source.getInt(at + covered) != FileFormat.checksum(source, at, covered)) {
            return null;
        }
        ByteBuffer header = source.slice(at + Long.BYTES, covered - Long.BYTES);
        var write = new JournalWrite(
                header.getLong(),
                header.getLong(),
                header.getLong(),
                header.getInt(),
                new Table(header.getInt(), header.getInt()),
                new Table(header.getInt(), header.getInt()));
        return write.isPossible() ? write : null;
    }

    private boolean isPossible() {
        long tablesBytes = ((long) table.entries() + previous.entries()) * JournalEntry.BYTES;
        return lastSynced < sequence
                && (payloadBytes | table.entries() | previous.entries()) >= 0
                && payloadBytes + tablesBytes <= MAX_BYTES;
    }
}
