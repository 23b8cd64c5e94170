package dev.headrace.storage;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The one file that says which logs exist and what they held at some moment. All that it describes was synced before
 * it was written. It is stored twice over, because without it no log could be opened.
 *
 * @param nextSegmentId a segment with a lower id that is not listed has been removed; one with a higher id is newer
 * @param clean whether the store was closed here, so that the journal holds nothing of use
 * @param logs each as {@link LogState} encodes it
 */
record Checkpoint(JournalStart journal, long nextSegmentId, boolean clean, List<byte[]> logs) {
    private static final int FIXED_BYTES = FileFormat.PREAMBLE_BYTES + 45;

    /**
     * Where replay starts.
     *
     * @param nonce marks the journal's writes of one run. It is random, so no record's bytes can pass for a write.
     * @param fileBytes the journal file is known to be at least this long
     */
    record JournalStart(long nonce, long sequence, long fileBytes) {}

    void write(Disk disk, Layout layout) throws IOException {
        int size = Math.toIntExact(FIXED_BYTES
                + logs.stream().mapToLong(log -> Integer.BYTES + log.length).sum());
        ByteBuffer copy = FileFormat.CHECKPOINT.begin(size).putInt(size);
        copy.putLong(journal.nonce()).putLong(journal.sequence()).putLong(journal.fileBytes());
        copy.putLong(nextSegmentId).put((byte) (clean ? 1 : 0)).putInt(logs.size());
        logs.forEach(log -> copy.putInt(log.length).put(log));
        FileFormat.seal(copy);
        try (DiskFile file = disk.open(layout.nextCheckpoint(), Disk.Access.CREATE)) {
            file.truncate(0);
            file.write(0, copy.duplicate(), copy);
            file.sync();
        }
        disk.rename(layout.nextCheckpoint(), layout.checkpoint());
        disk.syncDirectory(layout.directory());
    }

    static Checkpoint read(Disk disk, Layout layout, Consumer<Finding> findings) throws IOException {
        Path path = layout.checkpoint();
        ByteBuffer bytes;
        try (DiskFile file = disk.open(path, Disk.Access.READ)) {
            bytes = FileFormat.read(file, 0, Math.toIntExact(file.size()));
        }
        FileFormat.CHECKPOINT.refuseIfNewer(bytes, path);
        int half = bytes.limit() / 2;
        Checkpoint first = decode(bytes);
        Checkpoint second = decode(bytes.slice(half, bytes.limit() - half));
        Checkpoint intact = first != null ? first : second;
        if (intact == null) {
            throw new StoreRefusedException(
                    path, 0, "is damaged in both its copies", "restore the data directory from a backup");
        }
        if (first == null || second == null) {
            findings.accept(new Finding(
                    Finding.Kind.REPAIRABLE,
                    path,
                    first == null ? 0 : half,
                    Finding.NO_OFFSET,
                    "one of the checkpoint's two copies is damaged"));
        }
        return intact;
    }

    private static @Nullable Checkpoint decode(ByteBuffer bytes) {
        int size = bytes.limit() < FIXED_BYTES ? -1 : bytes.getInt(FileFormat.PREAMBLE_BYTES);
        if (size < FIXED_BYTES || size > bytes.limit() || !FileFormat.CHECKPOINT.isIntact(bytes.slice(0, size))) {
            return null;
        }
        bytes.position(FileFormat.PREAMBLE_BYTES + Integer.BYTES);
        var journal = new JournalStart(bytes.getLong(), bytes.getLong(), bytes.getLong());
        long nextSegmentId = bytes.getLong();
        boolean clean = bytes.get() == 1;
        var logs = new ArrayList<byte[]>();
        try {
            for (int count = bytes.getInt(); count > 0; count--) {
                logs.add(FileFormat.getSized(bytes));
            }
        } catch (BufferUnderflowException cutShort) {
            return null;
        }
        // A log that went uncounted would be taken for a removed one, and its segments deleted.
        boolean allRead = bytes.position() == size - Integer.BYTES;
        return allRead && Layout.isSegmentId(nextSegmentId)
                ? new Checkpoint(journal, nextSegmentId, clean, logs)
                : null;
    }
}
