package dev.headrace.server.api.records;

import dev.headrace.protocol.PartitionId;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.storage.LogSlice;
import dev.headrace.storage.ReadRange;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;
import org.apache.kafka.common.message.FetchResponseData.AbortedTransaction;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;

/** A replica's batches, as they are stored. */
final class StoredRecords implements RecordSource {
    /** Up to this size, a copy into the reply costs less than a system call and a packet of its own. */
    private static final int MAX_COPIED_SLICE_BYTES = 8 * 1024;

    /** For all the partitions of a fetch. */
    private static final int MAX_COPIED_BYTES = 256 * 1024;

    private final ReadableReplica replica;
    private final FetchPlan plan;
    private final ReadAhead readAhead;
    private final Copies copies;
    private int copiedBytes;
    private ReadAhead.@Nullable Wanted nextRead;

    /** What the latest excerpts of one fetch's partitions have copied. */
    static final class Copies {
        private long sizeBytes;
    }

    StoredRecords(ReadableReplica replica, FetchPlan plan, ReadAhead readAhead, Copies copies) {
        this.replica = replica;
        this.plan = plan;
        this.readAhead = readAhead;
        this.copies = copies;
    }

    @Override
    public PartitionId partition() {
        return replica.id();
    }

    @Override
    public String topic() {
        return replica.policy().topicName();
    }

    @Override
    public ReadableReplica replica() {
        return replica;
    }

    @Override
    public @Nullable Excerpt read(ReadRange asked, boolean mayBlock) throws IOException {
        ReadRange range = plan.readCommitted() ? asked.withAborted() : asked;
        nextRead = null;
        LogSlice slice = replica.readRecent(range);
        if (slice == null) {
            slice = readAhead.take(wanted(range.offset(), range));
            if (slice == null && !mayBlock) {
                return null;
            }
            slice = slice != null ? slice : replica.read(range);
            if (slice.sizeBytes() > MAX_COPIED_SLICE_BYTES && slice.endOffset() < range.limitOffset()) {
                nextRead = wanted(slice.endOffset(), range);
            }
        }
        int sizeBytes = slice.sizeBytes();
        boolean cutShort = slice.endOffset() < range.limitOffset() && (sizeBytes > 0 || !range.atLeastOneBatch());
        List<AbortedTransaction> aborted = abortedIn(slice);
        return new Excerpt(toRecords(slice), sizeBytes, cutShort, aborted);
    }

    private static List<AbortedTransaction> abortedIn(LogSlice slice) {
        if (slice.aborted().isEmpty()) {
            return List.of();
        }
        return slice.aborted().stream()
                .map(each -> new AbortedTransaction()
                        .setProducerId(each.producerId())
                        .setFirstOffset(each.firstOffset()))
                .toList();
    }

    private ReadAhead.Wanted wanted(long offset, ReadRange range) {
        return new ReadAhead.Wanted(replica, offset, range.maxBytes(), plan.readCommitted());
    }

    @Override
    public void sent() {
        if (nextRead != null) {
            readAhead.expect(nextRead, plan.reader().loop());
        }
    }

    private BaseRecords toRecords(LogSlice slice) throws IOException {
        copies.sizeBytes -= copiedBytes;
        copiedBytes = 0;
        FileChannel file = slice.file();
        boolean small = slice.sizeBytes() <= MAX_COPIED_SLICE_BYTES && copies.sizeBytes < MAX_COPIED_BYTES;
        if (file != null && !small) {
            return new SliceRecords(slice, file);
        }
        try (slice) {
            ByteBuffer copy = ByteBuffer.allocate(slice.sizeBytes());
            slice.copyTo(copy);
            copiedBytes = copy.capacity();
            copies.sizeBytes += copiedBytes;
            return MemoryRecords.readableRecords(copy.flip());
        }
    }
}
