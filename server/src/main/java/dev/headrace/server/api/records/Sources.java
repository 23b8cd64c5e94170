package dev.headrace.server.api.records;

import dev.headrace.replication.ReadableReplica;
import org.jspecify.annotations.Nullable;

/** Finds where each partition of one fetch gets its records. One thread has it at a time. */
final class Sources {
    private final FetchPlan plan;
    private final Leaders leaders;
    private final ReadAhead readAhead;
    private final StoredRecords.Copies copies = new StoredRecords.Copies();
    private final @Nullable RecordSource[] opened;

    Sources(FetchPlan plan, Leaders leaders, ReadAhead readAhead) {
        this.plan = plan;
        this.leaders = leaders;
        this.readAhead = readAhead;
        this.opened = new RecordSource[plan.targets().size()];
    }

    /**
     * The source for the plan's target at this index. It is the same as last time unless the replica's role has changed.
     *
     * @throws dev.headrace.protocol.Refusal if this node cannot serve the target
     */
    RecordSource of(int index) {
        FetchTarget target = plan.targets().get(index);
        var replica = ReadableReplica.of(leaders.require(target.partition(), target.knownEpoch()));
        RecordSource source = opened[index];
        if (source == null || !source.replica().equals(replica)) {
            source = new StoredRecords(replica, plan, readAhead, copies);
            opened[index] = source;
        }
        return source;
    }
}
