package dev.headrace.storage;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.records.Marker;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Works out what one log holds, from its checkpointed state, the journal, and the files that are newer than the
 * checkpoint. Only {@link #repair} writes.
 */
final class LogRecovery {
    private static final int COPY_BYTES = 256 * 1024;

    /** Bytes of a segment file that are kept but may not be on disk. The file ends after them unless it is damaged. */
    private record Tail(long segmentId, long fromPosition, long toPosition) {}

    private final Recovery store;
    private final LogState state;
    private final Set<Long> newSegments = new TreeSet<>();
    private final Map<Long, List<JournalScan.Found>> entries = new HashMap<>();
    private final List<Tail> tails = new ArrayList<>();

    LogRecovery(Recovery store, LogState state) {
        this.store = store;
        this.state = state;
    }

    LogState state() {
        return state;
    }

    /** Takes note of a segment that is newer than the checkpoint. */
    void addNewSegment(long segmentId) {
        newSegments.add(segmentId);
    }

    /** Keeps an entry unless the checkpoint covers it, or has removed what it belongs to. */
    void offer(JournalScan.Found found, long firstNewSegmentId) {
        JournalEntry entry = found.entry();
        Segment active = state.active();
        if (entry.segmentId() >= firstNewSegmentId) {
            newSegments.add(entry.segmentId());
        } else if (active == null
                || active.id() != entry.segmentId()
                || entry.position() < active.end().position()) {
            return;
        }
        entries.computeIfAbsent(entry.segmentId(), id -> new ArrayList<>()).add(found);
    }

    ReplayedFile open(long segmentId) throws IOException {
        return new ReplayedFile(
                store.disk(), path(segmentId), store.journal(), entries.getOrDefault(segmentId, List.of()));
    }

    void examine(long nowMs) throws IOException {
        Damage earlier = state.damage;
        if (!hasLastingDamage()) {
            state.damage = null;
        }
        dropStrayEntries();
        Segment active = state.active();
        long activeFileBytes = 0;
        for (Segment segment : state.segments) {
            activeFileBytes = checkSize(segment);
            if (earlier != null
                    && earlier.segmentId() == segment.id()
                    && activeFileBytes >= segment.end().position()) {
                recheck(segment);
            }
        }
        if (active != null && (activeFileBytes > active.end().position() || entries.containsKey(active.id()))) {
            try (ReplayedFile file = open(active.id())) {
                scanTail(active, file, active.end().position(), checkLostEntries(active.id(), file), nowMs);
            }
        }
        for (long segmentId : newSegments) {
            try (ReplayedFile file = open(segmentId)) {
                adopt(segmentId, file, checkLostEntries(segmentId, file), nowMs);
            }
        }
        state.listAborted();
        if (hasLastingDamage()) {
            state.sealActive();
        }
    }

    /** Bytes are journaled only once all before them are too, or are synced. Replay would fill a gap with zeros. */
    private void dropStrayEntries() throws IOException {
        Segment active = state.active();
        for (Map.Entry<Long, List<JournalScan.Found>> segment : entries.entrySet()) {
            Path path = path(segment.getKey());
            long reach = Math.max(
                    store.disk().exists(path) ? store.disk().size(path) : 0,
                    active != null && active.id() == segment.getKey()
                            ? active.end().position()
                            : 0);
            var kept = new ArrayList<JournalScan.Found>();
            for (JournalScan.Found found : segment.getValue()) {
                JournalEntry entry = found.entry();
                if (entry.position() <= reach) {
                    kept.add(found);
                    reach = Math.max(reach, entry.position() + entry.length());
                } else {
                    journalLost(
                            found,
                            "a write belongs at byte " + entry.position() + " of " + path + ", which ends at " + reach);
                }
            }
            segment.setValue(kept);
        }
    }

    private void journalLost(JournalScan.Found found, String problem) {
        Path journal = store.layout().journal();
        damaged(
                new Finding(Finding.Kind.CORRUPTION, journal, found.journalPosition(), state.writtenOffset, problem),
                Damage.LASTING);
    }

    /** A log resumes if the segment that stopped it has been put right. */
    private void recheck(Segment segment) throws IOException {
        try (ReplayedFile file = open(segment.id())) {
            verify(segment, file, (batch, scanner) -> scanner.verify(batch));
        } catch (CorruptSegmentException e) {
            damaged(e.finding(), segment.id());
        }
    }

    /** What to do with each batch of a segment. */
    interface BatchVisitor {
        void visit(BatchHeader batch, BatchScanner scanner) throws IOException;
    }

    /** Walks a whole segment, and checks its header and those of its batches. */
    static void verify(Segment segment, ByteSource file, BatchVisitor visitor) throws IOException {
        segment.checkHeader(file);
        try (var scanner =
                new BatchScanner(segment, file, segment.start(), segment.end().position())) {
            for (BatchHeader batch = scanner.next(); batch != null; batch = scanner.next()) {
                visitor.visit(batch, scanner);
            }
            scanner.confirmAt(segment.end(), segment.start());
        }
    }

    private long checkSize(Segment segment) throws IOException {
        long size;
        String problem;
        try {
            size = store.disk().size(segment.path());
            problem = "the file has been cut from " + segment.end().position() + " to " + size + " bytes";
        } catch (NoSuchFileException e) {
            size = 0;
            problem = "the file is missing";
        }
        if (size < segment.end().position()) {
            damaged(
                    new Finding(
                            Finding.Kind.CORRUPTION,
                            segment.path(),
                            size,
                            segment.start().offset(),
                            problem),
                    segment.id());
        }
        return size;
    }

    /**
     * Where the journal's copy of some bytes is damaged, the segment's own may have reached the disk. Returns how much
     * of the file comes before any loss: beyond one, even a batch that looks whole may have a wrong offset.
     */
    private long checkLostEntries(long segmentId, ReplayedFile file) throws IOException {
        long trustedBytes = hasLastingDamage() ? 0 : file.size();
        for (JournalScan.Found found : entries.getOrDefault(segmentId, List.of())) {
            if (found.intact()) {
                continue;
            }
            JournalEntry entry = found.entry();
            ByteBuffer bytes = FileFormat.read(file, entry.position(), entry.length());
            boolean survives = FileFormat.checksum(bytes, 0, bytes.limit()) == entry.checksum();
            String problem = "a synced write is damaged, and " + path(segmentId)
                    + (survives ? " has a good copy" : " has no good copy at byte " + entry.position());
            Path journal = store.layout().journal();
            if (survives) {
                store.report(new Finding(
                        Finding.Kind.REPAIRABLE, journal, found.journalPosition(), Finding.NO_OFFSET, problem));
            } else {
                journalLost(found, problem);
                trustedBytes = Math.min(trustedBytes, entry.position());
            }
        }
        return trustedBytes;
    }

    /** A new segment counts only if it starts where the log ends; otherwise the batches between were lost unsynced. */
    private void adopt(long segmentId, ReplayedFile file, long trustedBytes, long nowMs) throws IOException {
        ByteBuffer bytes = FileFormat.read(file, 0, SegmentHeader.BYTES);
        FileFormat.SEGMENT.refuseIfNewer(bytes, path(segmentId));
        SegmentHeader header = SegmentHeader.decode(bytes);
        if (header != null && header.compacted()) {
            return;
        }
        if (header != null
                && header.id() == segmentId
                && header.log().equals(state.id)
                && header.baseOffset() == state.writtenOffset) {
            var segment = new Segment(header, store.layout());
            scanTail(segment, file, 0, trustedBytes, nowMs);
            if (segment.sizeBytes() > 0) {
                state.addSegment(segment);
            }
        } else if (file.journaledBytes() >= SegmentHeader.BYTES) {
            String problem = "the segment does not continue its log";
            damaged(
                    new Finding(Finding.Kind.CORRUPTION, path(segmentId), 0, state.writtenOffset, problem),
                    Damage.LASTING);
            tails.add(new Tail(segmentId, 0, file.size()));
        } else {
            String problem = "the segment, or the end of the one before it, was never synced";
            store.report(new Finding(Finding.Kind.TORN_TAIL, path(segmentId), 0, state.writtenOffset, problem));
        }
    }

    private void scanTail(Segment segment, ReplayedFile file, long fromPosition, long trustedBytes, long nowMs)
            throws IOException {
        try (var scanner = new BatchScanner(segment, file, segment.end(), trustedBytes)) {
            for (BatchHeader batch = scanner.next(); batch != null; batch = scanner.next()) {
                scanner.verify(batch);
                if (batch.baseOffset() < state.writtenOffset
                        || !segment.header().admits(batch, scanner.before().offset())) {
                    throw new CorruptSegmentException(
                            segment, scanner.before(), "a batch's offset or leader epoch is not as it was written");
                }
                Marker marker = scanner.marker(batch);
                segment.extend(batch, nowMs);
                if (batch.baseOffset() > state.writtenOffset) {
                    state.histories.markPartial();
                }
                state.note(batch, marker, nowMs, Long.MAX_VALUE);
                state.writtenOffset = batch.endOffset();
            }
        } catch (CorruptSegmentException e) {
            Finding at = e.finding();
            if (isJournaledWhole(file, at.position())) {
                damaged(at, Damage.LASTING);
            } else {
                store.report(new Finding(Finding.Kind.TORN_TAIL, at.file(), at.position(), at.offset(), at.problem()));
            }
        }
        tails.add(new Tail(
                segment.id(),
                fromPosition,
                hasLastingDamage() ? file.size() : segment.end().position()));
    }

    /** A large batch takes several of the journal's writes, and a crash may have come between them. */
    private static boolean isJournaledWhole(ReplayedFile file, long position) throws IOException {
        long journaled = file.journaledBytes() - position;
        return journaled >= Batch.HEADER_BYTES
                && Batch.sizeBytes(Unpooled.wrappedBuffer(FileFormat.read(file, position, Batch.HEADER_BYTES)), 0)
                        <= journaled;
    }

    private boolean hasLastingDamage() {
        return state.damage != null && state.damage.segmentId() == Damage.LASTING;
    }

    private void damaged(Finding finding, long segmentId) {
        store.report(finding);
        if (state.damage == null || (segmentId == Damage.LASTING && !hasLastingDamage())) {
            state.damage = new Damage(finding.describe(), segmentId);
        }
    }

    /**
     * Writes all that is kept beyond the checkpoint, also what the file seems to hold already: after a failed sync the
     * page cache shows bytes that are not on the disk, and that no further sync would put there.
     */
    void repair() throws IOException {
        for (Tail tail : tails) {
            try (ReplayedFile source = open(tail.segmentId());
                    DiskFile target = store.disk().open(path(tail.segmentId()), Disk.Access.CREATE)) {
                for (long at = tail.fromPosition(); at < tail.toPosition(); at += COPY_BYTES) {
                    target.write(at, FileFormat.read(source, at, (int) Math.min(COPY_BYTES, tail.toPosition() - at)));
                }
                target.truncate(tail.toPosition());
            }
        }
    }

    /** Comes after every log's repair, so that the file system can write them all back together. */
    void sync(SegmentFiles files) throws IOException {
        var unsynced = new TreeSet<Long>();
        tails.forEach(tail -> unsynced.add(tail.segmentId()));
        for (Segment.Flush flush : state.pendingFlushes()) {
            files.flush(flush);
            unsynced.remove(flush.segment().id());
        }
        for (long segmentId : unsynced) {
            try (DiskFile file = store.disk().open(path(segmentId), Disk.Access.WRITE)) {
                file.sync();
            }
        }
    }

    private Path path(long segmentId) {
        return store.layout().segment(state.id, segmentId);
    }
}
