package dev.headrace.storage;

import java.nio.ByteBuffer;
import java.util.List;

/** One write to a segment, on its way into the journal. It may take several of the journal's writes. */
final class JournalAppend {
    private final StoredLog.SyncPoint syncPoint;
    private final Segment segment;
    private final ByteBuffer[] parts;
    private final List<QueuedBatch> batches;
    private final long coveringCheckpoint;
    private final long sizeBytes;

    private long position;
    private int nextPart;

    /**
     * Takes over the batches, whose bytes the parts are.
     *
     * @param coveringCheckpoint the number of the checkpoint that makes journaling this needless
     */
    JournalAppend(
            StoredLog.SyncPoint syncPoint,
            Segment segment,
            long position,
            ByteBuffer[] parts,
            List<QueuedBatch> batches,
            long coveringCheckpoint) {
        this.syncPoint = syncPoint;
        this.segment = segment;
        this.position = position;
        this.parts = parts;
        this.batches = batches;
        this.coveringCheckpoint = coveringCheckpoint;
        long bytes = 0;
        for (ByteBuffer part : parts) {
            bytes += part.rewind().remaining();
        }
        this.sizeBytes = bytes;
    }

    StoredLog.SyncPoint syncPoint() {
        return syncPoint;
    }

    long sizeBytes() {
        return sizeBytes;
    }

    long coveringCheckpoint() {
        return coveringCheckpoint;
    }

    /** Copies the next bytes, and returns the entry that describes them. */
    JournalEntry copyTo(ByteBuffer target, int maxBytes) {
        int from = target.position();
        int length = 0;
        while (length < maxBytes && !isCopied()) {
            ByteBuffer part = parts[nextPart];
            int count = Math.min(maxBytes - length, part.remaining());
            target.put(from + length, part, part.position(), count);
            length += count;
            if (!part.position(part.position() + count).hasRemaining()) {
                nextPart++;
            }
        }
        target.position(from + length);
        var entry = new JournalEntry(
                segment.header().log(), segment.id(), position, length, FileFormat.checksum(target, from, length));
        position += length;
        return entry;
    }

    boolean isCopied() {
        return nextPart == parts.length;
    }

    void release() {
        QueuedBatch.releaseAll(batches);
    }
}
