package dev.headrace.storage;

/**
 * What to read from a log.
 *
 * @param offset the read starts with the batch that holds this offset
 * @param limitOffset no batch at or past this offset is read; at most the written offset
 * @param atLeastOneBatch whether the first batch is read even when it is larger than {@code maxBytes}
 */
public record ReadRange(long offset, long limitOffset, int maxBytes, boolean atLeastOneBatch, boolean listsAborted) {
    public ReadRange(long offset, long limitOffset, int maxBytes, boolean atLeastOneBatch) {
        this(offset, limitOffset, maxBytes, atLeastOneBatch, false);
    }

    /** The same range, for a slice that has its {@link LogSlice#aborted} transactions. */
    public ReadRange withAborted() {
        return new ReadRange(offset, limitOffset, maxBytes, atLeastOneBatch, true);
    }

    /** The part of this range that lies below the limit. */
    public ReadRange below(long limit) {
        return limit >= limitOffset ? this : new ReadRange(offset, limit, maxBytes, atLeastOneBatch, listsAborted);
    }
}
