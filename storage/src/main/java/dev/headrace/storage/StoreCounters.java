package dev.headrace.storage;

import dev.headrace.protocol.Durations;

/**
 * What a store has done since it was opened.
 *
 * @param journalSyncTimes how often the journal was written and synced, and how long that took
 * @param journalBytes the bytes written to the journal, padding included
 * @param segmentBytes the bytes of batches appended to segments
 * @param compactions the passes that compaction has finished
 */
public record StoreCounters(
        Durations.Reading journalSyncTimes, long journalBytes, long segmentBytes, long checkpoints, long compactions) {}
