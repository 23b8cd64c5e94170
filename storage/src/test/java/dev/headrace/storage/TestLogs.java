package dev.headrace.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.Batches;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.records.Marker;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Writes and reads logs the way a partition's leader would. */
public final class TestLogs {
    public static final LogSettings FSYNC = settings(true, 1 << 20);
    public static final LogSettings PAGE_CACHE = settings(false, 1 << 20);

    /** A record as a consumer sees it. */
    public record Read(long offset, long timestampMs, String key, String value) {}

    private TestLogs() {}

    public static PartitionId id(int index) {
        return new PartitionId(new Uuid(0x1122334455667788L, 42), index);
    }

    public static LogSettings settings(boolean syncAppends, long segmentBytes) {
        return new LogSettings(
                syncAppends,
                new LogSettings.Rolling(segmentBytes, Long.MAX_VALUE, 256),
                LogSettings.Retention.FOREVER,
                LogSettings.Compaction.OFF,
                Long.MAX_VALUE);
    }

    public static LogSettings with(LogSettings base, LogSettings.Retention retention) {
        return new LogSettings(
                base.syncAppends(), base.rolling(), retention, base.compaction(), base.producerExpiryMs());
    }

    public static LogSettings with(LogSettings base, LogSettings.Compaction compaction) {
        return new LogSettings(
                base.syncAppends(), base.rolling(), base.retention(), compaction, base.producerExpiryMs());
    }

    public static void append(Log log, String... values) {
        append(log, Batches.of(values), 0);
    }

    public static void append(Log log, SimpleRecord... records) {
        append(log, Batches.buffer(MemoryRecords.withRecords(Compression.NONE, records)), 0);
    }

    public static void append(Log log, ByteBuf batch, int leaderEpoch) {
        Batch.place(batch, batch.readerIndex(), log.endOffset(), leaderEpoch);
        log.append(batch);
    }

    public static MemoryRecords copy(LogSlice slice) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(slice.sizeBytes());
        slice.copyTo(bytes);
        return MemoryRecords.readableRecords(bytes.flip());
    }

    /** Reads from the start to the written offset, in slices of about the given size. */
    public static List<Read> readAll(Log log, int sliceBytes) throws IOException {
        var all = new ArrayList<Read>();
        long end = log.writtenOffset();
        for (long offset = log.startOffset(); offset < end; ) {
            var range = new ReadRange(offset, end, sliceBytes, true);
            LogSlice recent = log.readRecent(range);
            try (LogSlice slice = recent != null ? recent : log.read(range)) {
                assertThat(slice.endOffset())
                        .as("where a read from %d ends", offset)
                        .isGreaterThan(offset);
                for (Record record : copy(slice).records()) {
                    if (record.offset() >= offset) {
                        all.add(new Read(
                                record.offset(), record.timestamp(), text(record.key()), text(record.value())));
                    }
                }
                offset = slice.endOffset();
            }
        }
        return all;
    }

    /** Reads to the last stable offset, and drops aborted records the way that Kafka's consumer does. */
    public static List<Read> readCommitted(Log log, int sliceBytes) throws IOException {
        var all = new ArrayList<Read>();
        long end = log.transactions().stableOffset(Math.min(log.committedOffset(), log.writtenOffset()));
        for (long offset = log.startOffset(); offset < end; ) {
            ReadRange range = new ReadRange(offset, end, sliceBytes, true).withAborted();
            LogSlice recent = log.readRecent(range);
            try (LogSlice slice = recent != null ? recent : log.read(range)) {
                if (slice.sizeBytes() == 0) {
                    break;
                }
                addCommitted(slice, offset, all);
                offset = slice.endOffset();
            }
        }
        return all;
    }

    private static void addCommitted(LogSlice slice, long offset, List<Read> all) throws IOException {
        var ahead = new PriorityQueue<>(Comparator.comparingLong(AbortedTransaction::firstOffset));
        ahead.addAll(slice.aborted());
        var aborting = new HashSet<Long>();
        for (RecordBatch batch : copy(slice).batches()) {
            while (!ahead.isEmpty() && ahead.element().firstOffset() <= batch.lastOffset()) {
                aborting.add(ahead.remove().producerId());
            }
            if (batch.isControlBatch()) {
                if (!Marker.read(batch).commit()) {
                    aborting.remove(batch.producerId());
                }
            } else if (!batch.isTransactional() || !aborting.contains(batch.producerId())) {
                for (Record record : batch) {
                    if (record.offset() >= offset) {
                        all.add(new Read(
                                record.offset(), record.timestamp(), text(record.key()), text(record.value())));
                    }
                }
            }
        }
    }

    public static List<String> committedValues(Log log) throws IOException {
        return readCommitted(log, 64 * 1024).stream().map(Read::value).toList();
    }

    public static List<String> values(Log log) throws IOException {
        return readAll(log, 64 * 1024).stream().map(Read::value).toList();
    }

    public static String text(ByteBuffer bytes) {
        return bytes == null ? null : StandardCharsets.UTF_8.decode(bytes).toString();
    }
}
