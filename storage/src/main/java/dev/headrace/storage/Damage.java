package dev.headrace.storage;

/**
 * Why a log has stopped.
 *
 * @param segmentId the segment that has to be whole again for the log to resume at a start, or {@link #LASTING}
 */
record Damage(String description, long segmentId) {
    /** Records that no checkpoint describes were lost, so no file could prove that they are back. */
    static final long LASTING = -1;
}
