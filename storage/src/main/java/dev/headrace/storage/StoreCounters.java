package dev.headrace.storage;

import dev.headrace.protocol.Durations;

/**
 * What a store has done since it was opened.
 *
 * @param journalSyncTimes how long each write and sync of the journal took
 * @param journalBytes the bytes written to the journal, padding included
 * @param segmentBytes the bytes of batches appended to segments
 * @param compactions the passes that compaction has finished
 */
public record StoreCounters(
        long journalSyncs,
        Durations.Reading journalSyncTimes,
        long journalBytes,
        long segmentBytes,
        long checkpoints,
        long compactions) {}
