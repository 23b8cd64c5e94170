package dev.headrace.storage;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when the disk is nearly full. Between measurements it counts what is appended. Any thread may use it. */
final class SpaceGauge {
    private static final Logger LOG = LoggerFactory.getLogger(SpaceGauge.class);

    /**
     * @param writtenBytes how much of what was appended had reached the disk, and so counts in {@code usableBytes}
     * @param keptBytes the space that records may not take
     */
    private record Measurement(long totalBytes, long usableBytes, long writtenBytes, long keptBytes) {}

    private final Engine engine;
    private final AtomicLong appendedBytes = new AtomicLong();
    private final AtomicLong writtenBytes = new AtomicLong();
    private final AtomicBoolean nearlyFull = new AtomicBoolean();

    private volatile Measurement last = new Measurement(0, 0, 0, 0);
    private volatile long compactionBytes;

    SpaceGauge(Engine engine) {
        this.engine = engine;
    }

    void appended(long bytes) {
        appendedBytes.addAndGet(bytes);
    }

    void written(long bytes) {
        writtenBytes.addAndGet(bytes);
    }

    /** Takes back what was appended but will never be written. */
    void dropped(long bytes) {
        appendedBytes.addAndGet(-bytes);
    }

    long writtenBytes() {
        return writtenBytes.get();
    }

    /** Sets how much compaction needs to copy the largest segment that it may have to. */
    void keepForCompaction(long bytes) {
        compactionBytes = bytes;
    }

    /** Compaction frees space, so it may dip into the reserve, but not use it up. */
    boolean hasRoomToCompact(long bytes) {
        Measurement measured = last;
        long untouchable = Math.min(reserveBytes(measured.totalBytes()), StoreOptions.DEFAULTS.reserveBytes()) / 2;
        return usableBytes(measured) - bytes
                >= untouchable + engine.journal.ring().unallocatedBytes();
    }

    void measure() throws IOException {
        long written = writtenBytes.get();
        long total = engine.disk.totalBytes(engine.layout.directory());
        long usable = engine.disk.usableBytes(engine.layout.directory());
        JournalRing journal = engine.journal.ring();
        // Replay may have to write again all that the journal holds.
        long kept = reserveBytes(total) + journal.unallocatedBytes() + journal.usedBytes() + compactionBytes;
        last = new Measurement(total, usable, written, kept);
        space();
    }

    DiskSpace space() {
        Measurement measured = last;
        long usable = usableBytes(measured);
        boolean was = nearlyFull.get();
        // A quarter more has to be free to resume, so that producers are not let in and shut out by turns.
        long needed = was ? measured.keptBytes() + measured.keptBytes() / 4 : measured.keptBytes();
        boolean is = usable < needed;
        if (is != was && nearlyFull.compareAndSet(was, is)) {
            if (is) {
                LOG.warn(
                        "The disk of {} is nearly full: {} bytes are free and {} are kept in reserve",
                        engine.layout.directory(),
                        usable,
                        measured.keptBytes());
            } else {
                LOG.info("The disk of {} has room again", engine.layout.directory());
            }
        }
        return new DiskSpace(measured.totalBytes(), Math.max(0, usable), is);
    }

    private long usableBytes(Measurement measured) {
        return measured.usableBytes() - (appendedBytes.get() - measured.writtenBytes());
    }

    private long reserveBytes(long totalBytes) {
        long wanted = engine.options.reserveBytes();
        // The default has to suit a small disk too; a value that somebody chose is theirs to judge.
        return Math.min(wanted, wanted == StoreOptions.DEFAULTS.reserveBytes() ? totalBytes / 8 : totalBytes);
    }
}
