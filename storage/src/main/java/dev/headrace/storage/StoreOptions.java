package dev.headrace.storage;

/**
 * The limits of a store. Start from {@link #DEFAULTS}.
 *
 * @param journalBytes the size that the journal grows to, but never more than a sixteenth of the disk
 * @param maxUnsyncedBytes how much may bypass the journal before writes wait for a checkpoint
 * @param cleanupIntervalMs how often retention and compaction look for work
 * @param reserveBytes the space kept free for metadata and internal topics; the default shrinks to an eighth of a
 *     small disk
 * @param maxOpenFiles how many files stay open, beyond those that are being read or written
 * @param compactionMemoryBytes the most that compaction's table of keys takes
 * @param maxProducers how many producers all logs together remember before leaders are told to take no more
 */
public record StoreOptions(
        long journalBytes,
        long maxUnsyncedBytes,
        long cleanupIntervalMs,
        long reserveBytes,
        int maxOpenFiles,
        int compactionMemoryBytes,
        long maxProducers) {

    public static final long MIN_JOURNAL_BYTES = 64 * 1024;

    public static final StoreOptions DEFAULTS =
            new StoreOptions(1L << 30, 4L << 30, 15_000, 256L << 20, 1_000, 32 << 20, Long.MAX_VALUE);

    public StoreOptions {
        requireAtLeast("The journal's size", journalBytes, MIN_JOURNAL_BYTES);
        requireAtLeast("The limit on unsynced bytes", maxUnsyncedBytes, 1);
        requireAtLeast("The cleanup interval", cleanupIntervalMs, 1);
        requireAtLeast("The disk reserve", reserveBytes, 0);
        requireAtLeast("The limit on open files", maxOpenFiles, 1);
        requireAtLeast("Compaction's memory", compactionMemoryBytes, 128);
    }

    public StoreOptions withJournalBytes(long value) {
        return new StoreOptions(
                value,
                maxUnsyncedBytes,
                cleanupIntervalMs,
                reserveBytes,
                maxOpenFiles,
                compactionMemoryBytes,
                maxProducers);
    }

    public StoreOptions withMaxUnsyncedBytes(long value) {
        return new StoreOptions(
                journalBytes,
                value,
                cleanupIntervalMs,
                reserveBytes,
                maxOpenFiles,
                compactionMemoryBytes,
                maxProducers);
    }

    public StoreOptions withCleanupIntervalMs(long value) {
        return new StoreOptions(
                journalBytes, maxUnsyncedBytes, value, reserveBytes, maxOpenFiles, compactionMemoryBytes, maxProducers);
    }

    public StoreOptions withReserveBytes(long value) {
        return new StoreOptions(
                journalBytes,
                maxUnsyncedBytes,
                cleanupIntervalMs,
                value,
                maxOpenFiles,
                compactionMemoryBytes,
                maxProducers);
    }

    public StoreOptions withMaxOpenFiles(int value) {
        return new StoreOptions(
                journalBytes,
                maxUnsyncedBytes,
                cleanupIntervalMs,
                reserveBytes,
                value,
                compactionMemoryBytes,
                maxProducers);
    }

    public StoreOptions withCompactionMemoryBytes(int value) {
        return new StoreOptions(
                journalBytes, maxUnsyncedBytes, cleanupIntervalMs, reserveBytes, maxOpenFiles, value, maxProducers);
    }

    public StoreOptions withMaxProducers(long value) {
        return new StoreOptions(
                journalBytes,
                maxUnsyncedBytes,
                cleanupIntervalMs,
                reserveBytes,
                maxOpenFiles,
                compactionMemoryBytes,
                value);
    }

    private static void requireAtLeast(String what, long value, long minimum) {
        if (value < minimum) {
            throw new IllegalArgumentException(what + " must be at least " + minimum + ", not " + value);
        }
    }
}
