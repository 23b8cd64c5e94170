package dev.headrace.server.api.records;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.View;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.server.filter.Filters;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/** Finds where each partition of one fetch gets its records. One thread has it at a time. */
final class Sources {
    private final FetchPlan plan;
    private final Leaders leaders;
    private final ReadAhead readAhead;
    private final Filters filters;
    private final StoredRecords.Copies copies = new StoredRecords.Copies();
    private final @Nullable RecordSource[] opened;
    private ViewRecords.@Nullable Shared ofViews;

    Sources(FetchPlan plan, Leaders leaders, ReadAhead readAhead, Filters filters) {
        this.leaders = leaders;
        this.filters = filters;
        this.plan = plan;
        this.readAhead = readAhead;
        this.opened = new RecordSource[plan.targets().size()];
    }

    /**
     * The source for the plan's target at this index. It is the same as last time unless the replica's role has changed.
     *
     * @return null if the reader is to go back to the leader
     * @throws dev.headrace.protocol.Refusal if this node cannot serve the target, or the reader may not have it
     */
    @Nullable
    RecordSource of(int index) {
        FetchTarget target = plan.targets().get(index);
        // At every attempt to read, so that neither a session nor a wait outlasts a right.
        leaders.authorize(plan.reader().caller(), AclOperation.READ, target.partition());
        ReadableReplica replica = plan.racks().replicaFor(target);
        if (replica == null) {
            return null;
        }
        RecordSource source = opened[index];
        View view = leaders.viewOver(replica, target.partition());
        if (source == null
                || !source.replica().equals(replica)
                || (view != null && !(source instanceof ViewRecords open && open.shows(view)))) {
            source = view == null ? new StoredRecords(replica, plan, readAhead, copies) : open(view, replica);
            opened[index] = source;
        }
        return source;
    }

    private RecordSource open(View view, ReadableReplica replica) {
        if (ofViews == null) {
            ofViews = new ViewRecords.Shared(filters.budgetOfFetch(), filters.newHolding());
        }
        return new ViewRecords(view, filters.open(view, replica, plan.readCommitted()), ofViews);
    }

    /** Call it once the fetch has ended, in whatever way. */
    void releaseAfterReply() {
        if (ofViews != null) {
            plan.reader().afterReply().execute(ofViews.holding()::release);
        }
    }

    boolean includesView() {
        ClusterImage image = leaders.image();
        return plan.targets().stream()
                .anyMatch(target -> target.partition().topic().viewIn(image) != null);
    }
}
