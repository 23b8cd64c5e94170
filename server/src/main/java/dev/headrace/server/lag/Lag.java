package dev.headrace.server.lag;

/**
 * What a group has yet to read. Either part may be {@link #UNKNOWN}.
 *
 * @param records in offsets, so those that compaction has emptied count
 * @param ageMs of the oldest unread record by its timestamp; 0 if there is none, or it has no timestamp
 */
record Lag(long records, long ageMs) {
    static final long UNKNOWN = -1;
    static final Lag NONE = new Lag(0, 0);
    static final Lag UNMEASURED = new Lag(UNKNOWN, UNKNOWN);

    /** A total that lacked a partition would look like progress, so it is unknown instead. */
    Lag plus(Lag other) {
        return new Lag(
                records == UNKNOWN || other.records == UNKNOWN ? UNKNOWN : records + other.records,
                ageMs == UNKNOWN || other.ageMs == UNKNOWN ? UNKNOWN : Math.max(ageMs, other.ageMs));
    }
}
