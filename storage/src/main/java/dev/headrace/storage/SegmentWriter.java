package dev.headrace.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Writes queued batches to their segments, one write per log and turn, and passes them on to the journal. It never
 * syncs, so no log's written offset waits for the disk. Its state belongs to the writer's thread.
 */
final class SegmentWriter {
    private final Engine engine;
    private final Queue<StoredLog> ready = new ConcurrentLinkedQueue<>();
    private final Wakeup wakeup;

    /** Logs with queued batches that have to wait for the journal or a checkpoint. */
    private List<StoredLog> held = new ArrayList<>();

    SegmentWriter(Engine engine) {
        this.engine = engine;
        this.wakeup = new Wakeup(engine.threads.writer(), engine.health.guard("write a segment", this::turn));
    }

    /** Any thread calls this when a log gets its first queued batch. */
    void enlist(StoredLog log) {
        ready.add(log);
    }

    void submit() {
        if (!ready.isEmpty()) {
            wakeup.request();
        }
    }

    /** Any thread calls this when something has happened that a held log may be waiting for. */
    void resume() {
        wakeup.request();
    }

    private void turn() throws IOException {
        List<StoredLog> logs = held;
        held = new ArrayList<>();
        for (StoredLog log = ready.poll(); log != null; log = ready.poll()) {
            logs.add(log);
        }
        var written = new ArrayList<StoredLog>(logs.size());
        for (StoredLog log : logs) {
            if (mustWait(log)) {
                held.add(log);
            } else {
                log.tail().delist();
                write(log, log.tail().takeQueued());
                written.add(log);
            }
        }
        engine.journal.wake();
        for (StoredLog log : written) {
            // Where only a sync counts, its own announcement follows, and this one would wake a thread for nothing.
            if (!log.settings().syncAppends() || !mayJournal(log)) {
                log.announce();
            }
        }
    }

    private boolean mustWait(StoredLog log) {
        Checkpointer checkpointer = engine.checkpointer;
        if (log.tail().awaitsPredecessor()) {
            return true;
        }
        if (!log.tail().syncsAppends()) {
            return checkpointer.hasTooMuchUnsynced();
        }
        if (!mayJournal(log)) {
            checkpointer.startUnlessRunning();
            return true;
        }
        return engine.journal.isBacklogged();
    }

    /** The journal can vouch for a batch only if all before it are durable or in the journal too. */
    private boolean mayJournal(StoredLog log) {
        return log.tail().syncsAppends() && log.tail().bypassCoveredBy() <= engine.checkpointer.completed();
    }

    /** Writes the batches whatever the backlog, and takes them over. The caller wakes the journal and announces. */
    void write(StoredLog log, List<QueuedBatch> batches) throws IOException {
        int done = 0;
        try {
            while (done < batches.size()) {
                done += writeToOneSegment(log, batches.subList(done, batches.size()));
            }
        } finally {
            QueuedBatch.releaseAll(batches.subList(done, batches.size()));
        }
    }

    /** Returns how many of the batches it has taken over. */
    private int writeToOneSegment(StoredLog log, List<QueuedBatch> waiting) throws IOException {
        LogSettings settings = log.settings();
        long nowMs = engine.clock.wallClockMs();
        Segment segment = log.tail().activeSegment();
        int exempt = countExemptFromVouching(log, waiting, settings);
        int count = segment == null
                        || isOld(segment, settings, nowMs)
                        || segment.aborts().countInMemory() >= SegmentAborts.MAX_BEFORE_ROLLING
                ? 0
                : countThatFit(segment, waiting, exempt, settings);
        boolean fresh = segment == null || count == 0;
        if (segment == null || count == 0) {
            int content = exempt > 0
                    ? SegmentHeader.ANY_BATCHES
                    : SegmentHeader.contentFor(waiting.get(0).header());
            segment = engine.files.allocate(
                    log.id(), log.writtenOffset(), nowMs, settings.rolling().indexIntervalBytes(), content);
            count = Math.max(1, countThatFit(segment, waiting, exempt, settings));
        }
        List<QueuedBatch> batches = waiting.subList(0, count);
        ByteBuffer[] parts = parts(fresh ? segment.header() : null, batches);
        Mark before = segment.end();
        long position = fresh ? 0 : before.position();
        engine.files.write(segment, position, parts);

        StoredLog.SyncPoint syncPoint = log.tail().wrote(segment, fresh, batches, nowMs);
        long bytes = segment.end().position() - before.position();
        engine.space.written(bytes);
        long checkpoint = engine.checkpointer.next();
        if (mayJournal(log)) {
            engine.journal.add(new JournalAppend(syncPoint, segment, position, parts, batches, checkpoint));
        } else {
            log.tail().bypassedJournal(checkpoint);
            engine.checkpointer.bypassedJournal(bytes);
            QueuedBatch.releaseAll(batches);
        }
        return count;
    }

    /** Compaction never touches the active segment, so its longest lag limits a segment's age too. */
    static boolean isOld(Segment segment, LogSettings settings, long nowMs) {
        long ageMs = nowMs - segment.header().createdMs();
        return ageMs >= settings.rolling().segmentMs()
                || (settings.compaction().enabled()
                        && ageMs >= settings.compaction().maxLagMs());
    }

    /**
     * How many of the first batches need no segment header to vouch for their offsets and epochs. The journal does that
     * where it is used, and a copy of a compacted log has too many gaps to start a segment at each.
     */
    private static int countExemptFromVouching(StoredLog log, List<QueuedBatch> batches, LogSettings settings) {
        if (settings.syncAppends() || log.histories().arePartial()) {
            return batches.size();
        }
        int throughLastGap = 0;
        long offset = log.writtenOffset();
        for (int i = 0; i < batches.size(); i++) {
            BatchHeader batch = batches.get(i).header();
            throughLastGap = batch.baseOffset() == offset ? throughLastGap : i + 1;
            offset = batch.endOffset();
        }
        return throughLastGap;
    }

    private static int countThatFit(Segment segment, List<QueuedBatch> batches, int exempt, LogSettings settings) {
        SegmentHeader header = segment.header();
        long room = settings.rolling().segmentBytes() - segment.sizeBytes();
        long offset = segment.end().offset();
        int count = 0;
        for (; count < batches.size(); count++) {
            BatchHeader batch = batches.get(count).header();
            boolean belongs = count < exempt ? header.admits(batch, offset) : header.vouchesFor(batch, offset);
            if (!belongs || batch.sizeBytes() > room) {
                break;
            }
            room -= batch.sizeBytes();
            offset = batch.endOffset();
        }
        return count;
    }

    private static ByteBuffer[] parts(@Nullable SegmentHeader header, List<QueuedBatch> batches) {
        var parts = new ByteBuffer[batches.size() + (header == null ? 0 : 1)];
        int next = 0;
        if (header != null) {
            parts[next++] = header.encode();
        }
        for (QueuedBatch batch : batches) {
            ByteBuffer bytes = batch.buffer().nioBuffer();
            parts[next++] = bytes.position() == 0 ? bytes : bytes.slice();
        }
        return parts;
    }
}
