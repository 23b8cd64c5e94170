package dev.headrace.storage;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The aborted transactions that overlap one segment, in the order of their markers. They belong to the segment, so a
 * reader of its batches gets the list that fits them, whatever compaction has done since. They are in memory and in
 * the checkpoint, until a long list that can no longer grow is moved to a file. Any thread may use it.
 */
final class SegmentAborts {
    /** A shorter list is not worth a file. */
    static final int MIN_TO_FILE = 64;

    /** A segment with this many takes no more batches, so that a read can afford to load the whole list. */
    static final int MAX_BEFORE_ROLLING = 8192;

    /** What the file must hold. */
    record Filed(int count, int checksum) {}

    private List<AbortedTransaction> inMemory = new ArrayList<>(0);
    private @Nullable Filed filed;

    /**
     * A filed list is complete. A transaction can still span its segment if the log learnt of it from its leader, but then
     * has no batch in it.
     */
    synchronized void add(AbortedTransaction transaction) {
        if (filed == null) {
            inMemory.add(transaction);
        }
    }

    /** Whether the list is long, and has only markers that are acknowledged. */
    synchronized boolean isWorthFiling(long committedOffset) {
        return inMemory.size() >= MIN_TO_FILE
                && inMemory.get(inMemory.size() - 1).markerOffset() < committedOffset;
    }

    synchronized int countInMemory() {
        return inMemory.size();
    }

    synchronized @Nullable Filed filed() {
        return filed;
    }

    /** Those that reach into the offsets, or null if the list is in its file. */
    synchronized @Nullable List<AbortedTransaction> between(long fromOffset, long toOffset) {
        return filed != null ? null : select(inMemory, fromOffset, toOffset);
    }

    static List<AbortedTransaction> select(List<AbortedTransaction> all, long fromOffset, long toOffset) {
        int first = all.size();
        while (first > 0 && all.get(first - 1).markerOffset() >= fromOffset) {
            first--;
        }
        return first == all.size()
                ? List.of()
                : all.subList(first, all.size()).stream()
                        .filter(transaction -> transaction.firstOffset() < toOffset)
                        .toList();
    }

    synchronized void movedTo(Filed file) {
        filed = file;
        inMemory = new ArrayList<>(0);
    }

    synchronized void replaceWith(List<AbortedTransaction> transactions) {
        filed = null;
        inMemory = new ArrayList<>(transactions);
    }

    /** Drops those whose markers a truncation has taken. A file has only settled ones. */
    synchronized void truncate(long endOffset) {
        inMemory.removeIf(transaction -> transaction.markerOffset() >= endOffset);
    }

    synchronized int encodedBytes() {
        return Integer.BYTES + (filed != null ? Integer.BYTES : inMemory.size() * AbortedTransaction.BYTES);
    }

    /** A negative count says that they are in the file. */
    synchronized void writeTo(ByteBuffer target) {
        if (filed != null) {
            target.putInt(-filed.count()).putInt(filed.checksum());
        } else {
            target.putInt(inMemory.size());
            inMemory.forEach(transaction -> transaction.writeTo(target));
        }
    }

    synchronized void readFrom(ByteBuffer source) {
        int count = source.getInt();
        if (count < 0) {
            filed = new Filed(-count, source.getInt());
        }
        for (int i = 0; i < count; i++) {
            inMemory.add(AbortedTransaction.readFrom(source));
        }
    }
}
