package dev.headrace.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The journal file, used as a ring. The journal's thread does all its I/O; other threads only ask where it stands and
 * give space back. Positions count the bytes of all laps.
 */
final class JournalRing {

    private static final int MAX_ENTRIES = 4096;
    private static final int GROWTH_STEP_BYTES = 1 << 20;
    private static final byte[] ZEROS = new byte[Disk.BLOCK_BYTES];

    /** The next write's place: all before it are synced. */
    record Head(Checkpoint.JournalStart start, long position) {}

    private final DiskFile file;
    private final long ringBytes;
    private final ByteBuffer buffer;
    private final int maxEntries;

    private volatile Head head;
    private volatile long tailPosition;

    private List<JournalEntry> previousEntries = List.of();
    private List<JournalEntry> entries = new ArrayList<>();
    private long writePosition;
    private int roomBytes;

    JournalRing(DiskFile file, long capacityBytes, Checkpoint.JournalStart start) {
        this.file = file;
        this.ringBytes = capacityBytes - Disk.BLOCK_BYTES;
        this.head = new Head(start, 0);
        int writeBytes = (int) Math.min(JournalWrite.MAX_BYTES, alignUp(ringBytes / 4));
        this.buffer = ByteBuffer.allocateDirect(writeBytes + Disk.BLOCK_BYTES)
                .alignedSlice(Disk.BLOCK_BYTES)
                .slice(0, writeBytes);
        this.maxEntries = Math.min(MAX_ENTRIES, writeBytes / 4 / JournalEntry.BYTES);
    }

    Head head() {
        return head;
    }

    /** Frees the space before a former head, from which a checkpoint now starts. */
    void releaseBefore(Head checkpointed) {
        tailPosition = checkpointed.position();
    }

    long usedBytes() {
        return head.position() - tailPosition;
    }

    boolean isHalfFull() {
        return usedBytes() >= ringBytes / 2;
    }

    /** How much the file has yet to grow. */
    long unallocatedBytes() {
        return ringBytes + Disk.BLOCK_BYTES - head.start().fileBytes();
    }

    /** Whether a later write attests that the last entries were synced. */
    boolean isAttested() {
        return previousEntries.isEmpty();
    }

    /** Starts a write, or returns false if there is no room for one. */
    boolean begin() {
        long needed = alignUp(JournalWrite.HEADER_BYTES + (previousEntries.size() + 1L) * JournalEntry.BYTES + 1);
        writePosition = head.position();
        if (bytesToEndOfLap() < needed) {
            writePosition += bytesToEndOfLap();
        }
        long free = ringBytes - (writePosition - tailPosition);
        roomBytes = (int) Math.min(buffer.capacity(), Math.min(free, bytesToEndOfLap()));
        buffer.clear().position(JournalWrite.HEADER_BYTES);
        return roomBytes >= needed;
    }

    /** Copies as much of the append as fits into the write, and returns whether that was all of it. */
    boolean add(JournalAppend append) {
        int tablesBytes = (previousEntries.size() + entries.size() + 1) * JournalEntry.BYTES;
        int room = roomBytes - buffer.position() - tablesBytes;
        if (room <= 0 || entries.size() == maxEntries) {
            return false;
        }
        entries.add(append.copyTo(buffer, room));
        return append.isCopied();
    }

    /** Writes and syncs, and returns the size of the write. */
    int commit() throws IOException {
        Checkpoint.JournalStart start = head.start();
        int payloadBytes = buffer.position() - JournalWrite.HEADER_BYTES;
        JournalWrite.Table table = JournalWrite.Table.write(entries, buffer);
        JournalWrite.Table previous = JournalWrite.Table.write(previousEntries, buffer);
        new JournalWrite(start.sequence(), start.sequence() - 1, start.fileBytes(), payloadBytes, table, previous)
                .writeTo(buffer, start.nonce());
        int size = (int) alignUp(buffer.position());
        buffer.put(ZEROS, 0, size - buffer.position());
        long filePosition = Disk.BLOCK_BYTES + writePosition % ringBytes;
        file.write(filePosition, buffer.flip());
        file.sync();
        long fileBytes = Math.max(start.fileBytes(), filePosition + size);
        head = new Head(
                new Checkpoint.JournalStart(start.nonce(), start.sequence() + 1, fileBytes), writePosition + size);
        previousEntries = entries;
        entries = new ArrayList<>();
        return size;
    }

    /** The file is kept well ahead of its use, but a store that writes little never pays for all of it. */
    boolean shouldGrow() {
        return unallocatedBytes() > 0 && head.start().fileBytes() < 2 * head.position() + GROWTH_STEP_BYTES;
    }

    /** Really writes zeros: a sync of blocks that exist already has no file system metadata to commit. */
    void grow() throws IOException {
        Checkpoint.JournalStart start = head.start();
        long size = Math.min(unallocatedBytes(), Math.min(GROWTH_STEP_BYTES, buffer.capacity()));
        for (buffer.clear(); buffer.position() < size; ) {
            buffer.put(ZEROS);
        }
        file.write(start.fileBytes(), buffer.flip());
        file.sync();
        head = new Head(
                new Checkpoint.JournalStart(start.nonce(), start.sequence(), start.fileBytes() + size),
                head.position());
    }

    void close() throws IOException {
        file.close();
    }

    private long bytesToEndOfLap() {
        return ringBytes - writePosition % ringBytes;
    }

    private static long alignUp(long bytes) {
        return (bytes + Disk.BLOCK_BYTES - 1) / Disk.BLOCK_BYTES * Disk.BLOCK_BYTES;
    }
}
