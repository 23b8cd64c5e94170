package dev.headrace.server.api.records;

import dev.headrace.cluster.View;
import dev.headrace.protocol.PartitionId;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.server.filter.Budget;
import dev.headrace.server.filter.Matches;
import dev.headrace.server.filter.ViewPartition;
import dev.headrace.storage.ReadRange;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The records of a replica that match a view. Aborted ones are dropped here and none is listed, because a client that
 * misses an abort marker discards that producer's later records.
 */
final class ViewRecords implements RecordSource {
    /** For all the views of a fetch. Unlike stored batches, matches wait for the socket in memory. */
    private static final int MAX_HELD_BYTES = 1 << 20;

    private final View view;
    private final ViewPartition partition;
    private final Shared shared;
    private final Budget budget;
    private @Nullable Matches matches;

    /** What the views of one fetch have between them. */
    static final class Shared {
        private final Budget budget;
        private int heldBytes;

        Shared(Budget budget) {
            this.budget = budget;
        }
    }

    ViewRecords(View view, ViewPartition partition, Shared shared) {
        this.view = view;
        this.partition = partition;
        this.shared = shared;
        this.budget = shared.budget.share();
    }

    boolean shows(View other) {
        return view.id().equals(other.id());
    }

    /** A claimed group with tags holds its source's partitions, and is paused and limited in those. */
    @Override
    public PartitionId partition() {
        return view.groupId() != null
                ? replica().id()
                : new PartitionId(view.id(), replica().id().index());
    }

    @Override
    public String topic() {
        return view.groupId() != null ? replica().policy().topicName() : view.name();
    }

    @Override
    public ReadableReplica replica() {
        return partition.replica();
    }

    /** A reader that stays at its last match has lost nothing when only what it would have skipped is removed. */
    @Override
    public boolean hasAllFrom(long offset) {
        return partition.skipBarren(offset) >= replica().startOffset();
    }

    @Override
    public @Nullable Excerpt read(ReadRange asked, boolean mayBlock) throws IOException {
        int heldByOthers = shared.heldBytes - (matches == null ? 0 : matches.sizeBytes());
        int roomBytes = Math.max(0, Math.min(asked.maxBytes(), MAX_HELD_BYTES - heldByOthers));
        var range = new ReadRange(asked.offset(), asked.limitOffset(), roomBytes, asked.atLeastOneBatch());
        if (matches == null || matches.sizeBytes() > roomBytes) {
            matches = new Matches(partition, range.offset(), budget);
            shared.heldBytes = heldByOthers;
        }
        boolean cutShort = false;
        if (!matches.reaches(range.limitOffset())) {
            if (!mayBlock) {
                return null;
            }
            matches.extend(range);
            shared.heldBytes = heldByOthers + matches.sizeBytes();
            cutShort = matches.wasStopped();
        }
        return new Excerpt(matches.toRecords(range), matches.sizeBytes(), cutShort, List.of());
    }
}
