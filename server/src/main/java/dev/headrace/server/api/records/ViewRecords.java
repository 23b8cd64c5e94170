package dev.headrace.server.api.records;

import dev.headrace.cluster.View;
import dev.headrace.protocol.PartitionId;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.server.filter.Budget;
import dev.headrace.server.filter.MatchMemory;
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
    private final View view;
    private final ViewPartition partition;
    private final MatchMemory.Holding holding;
    private final Budget budget;
    private @Nullable Matches matches;

    /** What the views of one fetch have between them. */
    record Shared(Budget budget, MatchMemory.Holding holding) {}

    ViewRecords(View view, ViewPartition partition, Shared shared) {
        this.view = view;
        this.partition = partition;
        this.holding = shared.holding();
        this.budget = shared.budget().share();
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
        int allowedBytes = holding.roomFor(matches == null ? 0 : matches.sizeBytes());
        int roomBytes = Math.min(asked.maxBytes(), allowedBytes);
        var range = new ReadRange(asked.offset(), asked.limitOffset(), roomBytes, asked.atLeastOneBatch());
        if (matches == null || matches.sizeBytes() > roomBytes) {
            holding.add(matches == null ? 0 : -matches.sizeBytes());
            matches = new Matches(partition, range.offset(), budget);
        }
        boolean stopped = false;
        if (!matches.reaches(range.limitOffset())) {
            if (!mayBlock) {
                return null;
            }
            extend(matches, range);
            stopped = matches.wasStopped();
            if (matches.overflowed() && roomBytes == allowedBytes) {
                holding.markFull();
            }
        }
        // A batch that fills its room must not wait: a later attempt would drop it, perhaps with no budget to find it
        // again.
        boolean full = matches.sizeBytes() > 0 && (matches.sizeBytes() >= roomBytes || holding.isScarce());
        return new Excerpt(matches.toRecords(range), matches.sizeBytes(), stopped || full, List.of());
    }

    private void extend(Matches found, ReadRange range) throws IOException {
        int bytesBefore = found.sizeBytes();
        try {
            found.extend(range);
        } finally {
            holding.add(found.sizeBytes() - bytesBefore);
        }
    }
}
