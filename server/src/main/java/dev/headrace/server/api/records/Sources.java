package dev.headrace.server.api.records;

import dev.headrace.replication.ReadableReplica;
import org.jspecify.annotations.Nullable;

/** Finds where each partition of one fetch gets its records. One thread has it at a time. */
final class Sources {
    private final FetchPlan plan;
    private final ReadAhead readAhead;
    private final StoredRecords.Copies copies = new StoredRecords.Copies();
    private final @Nullable RecordSource[] opened;

    Sources(FetchPlan plan, ReadAhead readAhead) {
        this.plan = plan;
        this.readAhead = readAhead;
        this.opened = new RecordSource[plan.targets().size()];
    }

    /**
     * The source for the plan's target at this index. It is the same as last time unless the replica's role has changed.
     *
     * @return null if the reader is to go back to the leader
     * @throws dev.headrace.protocol.Refusal if this node cannot serve the target
     */
    @Nullable
    RecordSource of(int index) {
        FetchTarget target = plan.targets().get(index);
        ReadableReplica replica = plan.racks().replicaFor(target);
        if (replica == null) {
            return null;
        }
        RecordSource source = opened[index];
        if (source == null || !source.replica().equals(replica)) {
            source = new StoredRecords(replica, plan, readAhead, copies);
            opened[index] = source;
        }
        return source;
    }
}
