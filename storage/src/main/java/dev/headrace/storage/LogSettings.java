package dev.headrace.storage;

/**
 * How one log is kept.
 *
 * @param syncAppends whether appends go through the journal, so that the synced offset follows them at once
 * @param producerExpiryMs how long a producer that has appended nothing is remembered
 */
public record LogSettings(
        boolean syncAppends, Rolling rolling, Retention retention, Compaction compaction, long producerExpiryMs) {

    /** When a new segment is started, and how finely segments are indexed. */
    public record Rolling(long segmentBytes, long segmentMs, int indexIntervalBytes) {}

    /** When the oldest segments are deleted. A limit of -1 is no limit. */
    public record Retention(long retentionMs, long retentionBytes) {
        public static final Retention FOREVER = new Retention(-1, -1);
    }

    /** Whether and when records are dropped because a later one has the same key. */
    public record Compaction(
            boolean enabled, double minDirtyRatio, long minLagMs, long maxLagMs, long tombstoneRetentionMs) {
        public static final Compaction OFF = new Compaction(false, 1, 0, Long.MAX_VALUE, 0);
    }
}
