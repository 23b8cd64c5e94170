package dev.headrace.storage;

/**
 * What a store has done since it was opened.
 *
 * @param journalSyncNanos the time spent writing and syncing the journal
 * @param journalBytes the bytes written to the journal, padding included
 * @param segmentBytes the bytes of batches appended to segments
 * @param compactions the passes that compaction has finished
 */
public record StoreCounters(
        long journalSyncs,
        long journalSyncNanos,
        long journalBytes,
        long segmentBytes,
        long checkpoints,
        long compactions) {}
