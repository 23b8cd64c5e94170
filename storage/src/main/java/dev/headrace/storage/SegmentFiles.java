package dev.headrace.storage;

import dev.headrace.protocol.PartitionId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The files of all segments and their indexes. Any thread may use it; most methods do I/O. */
final class SegmentFiles {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentFiles.class);

    private final Layout layout;
    private final OpenFiles openFiles;
    private final AtomicLong nextId;

    SegmentFiles(Layout layout, OpenFiles openFiles, long nextId) {
        this.layout = layout;
        this.openFiles = openFiles;
        this.nextId = new AtomicLong(nextId);
    }

    /** Every segment so far has a lower id. */
    long nextId() {
        return nextId.get();
    }

    /** A segment that has no file yet. */
    Segment allocate(PartitionId log, long baseOffset, long createdMs, int indexIntervalBytes, int content) {
        return new Segment(
                new SegmentHeader(log, nextId.getAndIncrement(), baseOffset, createdMs, indexIntervalBytes, content),
                layout);
    }

    /** Writing at position 0 creates the file. */
    void write(Segment segment, long position, ByteBuffer... sources) throws IOException {
        try (var lease = openFiles.lease(segment.path(), position == 0 ? Disk.Access.CREATE : Disk.Access.WRITE)) {
            lease.file().write(position, sources);
        }
    }

    OpenFiles.Lease lease(Segment segment) throws IOException {
        try {
            return openFiles.lease(segment.path(), Disk.Access.WRITE);
        } catch (NoSuchFileException e) {
            throw new CorruptSegmentException(segment, segment.start(), "the file is missing");
        }
    }

    OpenFiles.@Nullable Lease leaseIfOpen(Segment segment) {
        return openFiles.leaseIfOpen(segment.path());
    }

    /** Syncs a segment and extends its index. The index is not synced: what a crash takes from it is rebuilt. */
    void flush(Segment.Flush flush) throws IOException {
        Segment segment = flush.segment();
        try (var lease = lease(segment)) {
            lease.file().sync();
        }
        if (!flush.marks().isEmpty()) {
            try (var index = leaseIndex(segment)) {
                IndexFile.write(index.file(), segment.id(), flush.firstMark(), flush.marks());
            }
        }
        segment.flushed(flush);
    }

    void delete(Segment segment) throws IOException {
        openFiles.delete(segment.path());
        openFiles.delete(layout.index(segment.header().log(), segment.id()));
        openFiles.delete(layout.tags(segment.header().log(), segment.id()));
        deleteAborts(segment);
    }

    SegmentAborts.Filed writeAborts(Segment segment, List<AbortedTransaction> transactions) throws IOException {
        try (var lease = openFiles.lease(abortsPath(segment), Disk.Access.CREATE)) {
            return AbortsFile.write(lease.file(), segment.id(), transactions);
        }
    }

    /** Null if the file is missing or damaged. */
    @Nullable
    List<AbortedTransaction> readAborts(Segment segment, SegmentAborts.Filed expected) throws IOException {
        try (var lease = openFiles.lease(abortsPath(segment), Disk.Access.WRITE)) {
            return AbortsFile.read(lease.file(), expected);
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    void deleteAborts(Segment segment) throws IOException {
        openFiles.delete(abortsPath(segment));
    }

    private Path abortsPath(Segment segment) {
        return layout.aborts(segment.header().log(), segment.id());
    }

    /** The last mark that is accepted, or else the segment's start. The test must accept a prefix of the marks. */
    Segment.Indexed floor(Segment segment, Predicate<Mark> accepted) throws IOException {
        Segment.Indexed inMemory = segment.lastUnstored(accepted);
        if (inMemory != null) {
            return inMemory;
        }
        var found = new Segment.Indexed(segment.start(), 0);
        for (int high = segment.storedMarks(); found.count() < high; ) {
            int middle = (found.count() + high) >>> 1;
            Mark mark = mark(segment, middle);
            if (accepted.test(mark)) {
                found = new Segment.Indexed(mark, middle + 1);
            } else {
                high = middle;
            }
        }
        return found;
    }

    /** The mark with this number, or the segment's end if it has fewer. */
    Mark mark(Segment segment, int number) throws IOException {
        Mark mark = segment.markInMemory(number);
        if (mark != null) {
            return mark;
        }
        try (var index = leaseIndex(segment)) {
            mark = IndexFile.read(index.file(), segment, number);
            if (mark == null) {
                rebuildIndex(segment, index.file());
                mark = IndexFile.read(index.file(), segment, number);
            }
        }
        if (mark == null) {
            throw new IOException("The index of " + segment.path() + " could not be rebuilt");
        }
        return mark;
    }

    private OpenFiles.Lease leaseIndex(Segment segment) throws IOException {
        if (segment.isRetired()) {
            // Opening would create the file again if it has been deleted, so only an open one will do.
            OpenFiles.Lease open =
                    openFiles.leaseIfOpen(layout.index(segment.header().log(), segment.id()));
            if (open != null) {
                return open;
            }
            lease(segment).close();
        }
        return openFiles.lease(layout.index(segment.header().log(), segment.id()), Disk.Access.CREATE);
    }

    /** Threads that do this at once, or flush meanwhile, write the same bytes to the same places. */
    private void rebuildIndex(Segment segment, DiskFile index) throws IOException {
        Segment.Indexed intact = IndexFile.intactPrefix(index, segment);
        int missing = segment.storedMarks() - intact.count();
        Mark end = segment.end();
        var marks = new ArrayList<Mark>();
        try (var lease = lease(segment);
                var scanner = new BatchScanner(segment, lease.file(), intact.mark(), end.position())) {
            long previous = intact.mark().position();
            while (marks.size() < missing && scanner.next() != null) {
                if (segment.wantsMarkAt(scanner.after(), previous)) {
                    marks.add(scanner.after());
                    previous = scanner.after().position();
                }
            }
            scanner.confirmAt(end, intact.mark());
        }
        IndexFile.write(index, segment.id(), intact.count(), marks);
        LOG.info(
                "Rebuilt the index of {} from offset {}",
                segment.path(),
                intact.mark().offset());
    }
}
