package dev.headrace.storage;

/**
 * The batches that a reader has yet to read.
 *
 * @param firstTimestampMs the latest timestamp in the first of them, or -1 if it has none
 */
public record Backlog(long sizeBytes, long firstTimestampMs) {
    public static final Backlog NONE = new Backlog(0, Mark.NO_TIMESTAMP);

    /** How long the first batch has waited, by its own timestamp. */
    public long ageMs(long wallClockMs) {
        return firstTimestampMs < 0 ? 0 : Math.max(0, wallClockMs - firstTimestampMs);
    }
}
