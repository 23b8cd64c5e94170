package dev.headrace.server.filter;

import dev.headrace.replication.ReadableReplica;
import dev.headrace.storage.LogSlice;
import dev.headrace.storage.ReadRange;
import dev.headrace.storage.TagCandidates;
import dev.headrace.storage.TagIndex;
import dev.headrace.storage.TagQuery;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;

/** One partition of a view on one replica, at one isolation level. Any thread may call it. */
public final class ViewPartition {
    /** What is read at a time, unless one batch is larger. */
    private static final int CHUNK_BYTES = 256 * 1024;

    private final ActiveView view;
    private final ReadableReplica replica;
    private final boolean readCommitted;
    private final TagIndex index;
    private final BarrenStretches barren;

    ViewPartition(ActiveView view, ReadableReplica replica, boolean readCommitted, TagIndex index) {
        this.view = view;
        this.replica = replica;
        this.readCommitted = readCommitted;
        this.index = index;
        this.barren = view.barren(replica.id().index(), readCommitted);
    }

    public ReadableReplica replica() {
        return replica;
    }

    /** The first offset from this one on that may hold a match, as far as is known without reading. */
    public long skipBarren(long offset) {
        return barren.skip(offset, replica.leaderEpoch());
    }

    void noteBarren(long startOffset, long endOffset) {
        barren.note(startOffset, endOffset, replica.leaderEpoch());
    }

    RecordFilter filter() {
        return view.filter();
    }

    BatchSieve sieve(Budget budget) {
        return new BatchSieve(view, replica.id().index(), budget);
    }

    /** The next batches that may hold matches. They end at the offset itself if no batch lies below the limit. */
    TagCandidates candidates(long offset, long limitOffset) throws IOException {
        ReadRange range = range(offset, limitOffset, CHUNK_BYTES, readCommitted);
        TagQuery tags = view.filter().tags();
        TagCandidates found = tags == null ? null : index.read(replica.id(), tags, range);
        if (found == null) {
            found = everything(replica, range);
        }
        view.counts().readBytes.add(found.readBytes());
        return found;
    }

    static ReadRange range(long offset, long limitOffset, int maxBytes, boolean readCommitted) {
        var range = new ReadRange(offset, limitOffset, maxBytes, true);
        return readCommitted ? range.withAborted() : range;
    }

    static TagCandidates everything(ReadableReplica replica, ReadRange range) throws IOException {
        LogSlice recent = replica.readRecent(range);
        try (LogSlice slice = recent != null ? recent : replica.read(range)) {
            ByteBuffer copy = ByteBuffer.allocate(slice.sizeBytes());
            slice.copyTo(copy);
            return new TagCandidates(
                    Unpooled.wrappedBuffer(copy.array()), slice.aborted(), slice.endOffset(), slice.sizeBytes());
        }
    }
}
