package dev.headrace.storage;

import dev.headrace.protocol.PartitionId;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * Reads the store of a node that is not running, as its next start would find it, and changes nothing. Batches that
 * are only in the journal count as part of their logs.
 */
public final class StoreInspector implements Closeable {
    /** One log. The damage is what has stopped it, or null; {@link #verify} may find more. */
    public record LogSummary(
            PartitionId id,
            long startOffset,
            long endOffset,
            int segments,
            long sizeBytes,
            @Nullable String damage) {}

    /** What {@link #verify} read and found. */
    public record Report(int logs, long segments, long batches, long sizeBytes, List<Finding> findings) {
        /** Torn tails and what the store repairs by itself do not count. */
        public boolean isCorrupt() {
            return findings.stream().anyMatch(finding -> finding.kind() == Finding.Kind.CORRUPTION);
        }
    }

    /** Receives a log's batches. */
    public interface BatchConsumer {
        /** Takes a batch whose checksum is right, and the place where it belongs. Returns whether to go on. */
        boolean accept(RecordBatch batch, Path file, long position) throws IOException;
    }

    private final Recovery recovery;
    private long batchesVerified;

    private StoreInspector(Recovery recovery) {
        this.recovery = recovery;
    }

    /**
     * Reads the checkpoint and the journal.
     *
     * @throws StoreRefusedException if a node could not start from the directory
     */
    public static StoreInspector open(Disk disk, Path directory) throws IOException {
        var recovery = new Recovery(disk, new Layout(directory));
        try {
            recovery.examine(0);
            return new StoreInspector(recovery);
        } catch (IOException | RuntimeException e) {
            recovery.close();
            throw e;
        }
    }

    /** Checks the checkpoint, the journal, and every batch and index. A refusal to open is a finding too. */
    public static Report verify(Disk disk, Path directory) throws IOException {
        try (StoreInspector inspector = open(disk, directory)) {
            return inspector.verifyLogs();
        } catch (StoreRefusedException e) {
            return new Report(0, 0, 0, 0, List.of(e.finding()));
        }
    }

    /** The logs that have ever been written, ordered by topic id and partition. */
    public List<LogSummary> logs() {
        return recovery.logs().stream()
                .map(LogRecovery::state)
                .map(log -> new LogSummary(
                        log.id,
                        log.startOffset,
                        log.writtenOffset,
                        log.segments.size(),
                        log.sizeBytes(),
                        log.damage == null ? null : log.damage.description()))
                .sorted(Comparator.comparing((LogSummary log) -> log.id().topicId())
                        .thenComparingInt(log -> log.id().index()))
                .toList();
    }

    /**
     * Passes on a log's batches, from the one that holds the offset or the log's start, whichever is later. A log that
     * was never written has none.
     *
     * @throws IOException naming the file and offset, on reaching damage
     */
    public void dump(PartitionId id, long fromOffset, BatchConsumer consumer) throws IOException {
        for (LogRecovery log : recovery.logs()) {
            if (log.state().id.equals(id)) {
                long from = Math.max(fromOffset, log.state().startOffset);
                for (Segment segment : log.state().segments) {
                    if (segment.end().offset() > from && !dump(log, segment, from, consumer)) {
                        return;
                    }
                }
            }
        }
    }

    private static boolean dump(LogRecovery log, Segment segment, long from, BatchConsumer consumer)
            throws IOException {
        try (ReplayedFile file = log.open(segment.id());
                var scanner = new BatchScanner(
                        segment, file, segment.start(), segment.end().position())) {
            for (BatchHeader header = scanner.next(); header != null; header = scanner.next()) {
                if (header.endOffset() > from) {
                    RecordBatch batch =
                            scanner.records(header).batches().iterator().next();
                    if (!consumer.accept(batch, segment.path(), scanner.before().position())) {
                        return false;
                    }
                }
            }
            scanner.confirmAt(segment.end(), segment.start());
            return true;
        }
    }

    private Report verifyLogs() throws IOException {
        long segments = 0;
        long sizeBytes = 0;
        for (LogRecovery log : recovery.logs()) {
            for (Segment segment : log.state().segments) {
                if (!isKnownCorrupt(segment.path())) {
                    verifySegment(log, segment);
                    verifyAborts(log, segment);
                }
                segments++;
            }
            sizeBytes += log.state().sizeBytes();
            Damage damage = log.state().damage;
            if (damage != null && damage.segmentId() == Damage.LASTING && !isReported(damage)) {
                String problem = "log " + log.state().id + " was stopped by " + damage.description();
                recovery.report(new Finding(
                        Finding.Kind.CORRUPTION,
                        recovery.layout().checkpoint(),
                        0,
                        log.state().writtenOffset,
                        problem));
            }
        }
        return new Report(recovery.logs().size(), segments, batchesVerified, sizeBytes, recovery.findings());
    }

    private boolean isKnownCorrupt(Path file) {
        return recovery.findings().stream()
                .anyMatch(finding -> finding.kind() == Finding.Kind.CORRUPTION
                        && finding.file().equals(file));
    }

    private boolean isReported(Damage damage) {
        return recovery.findings().stream()
                .anyMatch(finding -> finding.describe().equals(damage.description()));
    }

    private void verifySegment(LogRecovery log, Segment segment) throws IOException {
        try (ReplayedFile file = log.open(segment.id())) {
            LogRecovery.verify(segment, file, (batch, scanner) -> {
                scanner.verify(batch);
                batchesVerified++;
            });
        } catch (CorruptSegmentException e) {
            recovery.report(e.finding());
        }
        Path indexPath = recovery.layout().index(log.state().id, segment.id());
        try (var index = new ReplayedFile(recovery.disk(), indexPath, recovery.journal(), List.of())) {
            Segment.Indexed intact = IndexFile.intactPrefix(index, segment);
            if (intact.count() < segment.storedMarks()) {
                recovery.report(new Finding(
                        Finding.Kind.REPAIRABLE,
                        indexPath,
                        intact.count() == 0 ? 0 : IndexFile.positionOf(intact.count()),
                        intact.mark().offset(),
                        "the index is missing or damaged from here on, and is rebuilt when it is next needed"));
            }
        }
    }

    private void verifyAborts(LogRecovery log, Segment segment) throws IOException {
        SegmentAborts.Filed filed = segment.aborts().filed();
        if (filed == null) {
            return;
        }
        Path path = recovery.layout().aborts(log.state().id, segment.id());
        try (var file = new ReplayedFile(recovery.disk(), path, recovery.journal(), List.of())) {
            if (AbortsFile.read(file, filed) == null) {
                recovery.report(
                        new Finding(
                                Finding.Kind.REPAIRABLE,
                                path,
                                0,
                                segment.start().offset(),
                                "the list of aborted transactions is missing or damaged, and is rebuilt when it is next needed"));
            }
        }
    }

    @Override
    public void close() throws IOException {
        recovery.close();
    }
}
