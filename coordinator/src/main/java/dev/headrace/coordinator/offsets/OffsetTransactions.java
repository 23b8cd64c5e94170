package dev.headrace.coordinator.offsets;

import dev.headrace.coordinator.offsets.LastMarker.Fence;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.records.Marker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Errors;

/**
 * Lets producers into one partition of the offsets topic, and ends their transactions there. No offset becomes pending
 * unless a marker is still to come for it. The coordinator's thread owns it.
 */
public final class OffsetTransactions {
    /** Producers are told to try again while their offsets would make more than this many pending. */
    public static final int MAX_PENDING = 200_000;

    /** Beyond this many, the oldest fence is forgotten. */
    public static final int MAX_FENCES = 100_000;

    /** Far longer than any request is under way. */
    public static final long FENCE_LIFETIME_MS = TimeUnit.DAYS.toMillis(1);

    /** A question to a transaction coordinator that has yet to be answered. */
    private static final class Inquiry {
        final short producerEpoch;
        boolean overtaken;

        Inquiry(short producerEpoch) {
            this.producerEpoch = producerEpoch;
        }
    }

    private final Effects<GroupRecord> effects;
    private final OffsetStore store;

    /** By producer, oldest first. */
    private final Map<Long, Fence> fences = new LinkedHashMap<>();

    private final Map<Long, List<Inquiry>> inquiries = new HashMap<>();

    public OffsetTransactions(Effects<GroupRecord> effects, OffsetStore store) {
        this.effects = effects;
        this.store = store;
    }

    public void apply(LastMarker record) {
        fences.remove(record.producerId());
        if (record.value() != null) {
            fences.put(record.producerId(), record.value());
        }
    }

    /**
     * Finds out whether the producer's transaction is open and includes this partition. The verdict gets a decision of
     * its own, and NONE holds throughout that decision.
     *
     * @param ask puts the question to the transaction's coordinator
     */
    public void verify(
            long producerId, short epoch, Supplier<CompletableFuture<Errors>> ask, Consumer<Errors> verdict) {
        var inquiry = new Inquiry(epoch);
        inquiries.computeIfAbsent(producerId, id -> new ArrayList<>()).add(inquiry);
        var unused = ask.get()
                .exceptionally(failure -> Errors.COORDINATOR_NOT_AVAILABLE)
                .thenAccept(answer -> effects.post(() -> verdict.accept(conclude(producerId, inquiry, answer))));
    }

    private Errors conclude(long producerId, Inquiry inquiry, Errors answer) {
        inquiries.computeIfPresent(producerId, (id, open) -> open.remove(inquiry) && open.isEmpty() ? null : open);
        if (answer != Errors.NONE) {
            return TxnOffsetCommit.unverified(answer);
        }
        Fence fence = fences.get(producerId);
        if (fence != null && inquiry.producerEpoch < fence.producerEpoch()) {
            return Errors.INVALID_PRODUCER_EPOCH;
        }
        // The marker may have been a mere repeat, so only asking again can tell.
        return inquiry.overtaken ? Errors.COORDINATOR_LOAD_IN_PROGRESS : Errors.NONE;
    }

    /** The records that hold these offsets until the end of a transaction that this decision has verified. */
    public List<GroupRecord> hold(long producerId, List<GroupRecord.Offset> offsets) {
        if (store.pendingCount() + offsets.size() > MAX_PENDING) {
            throw new Refusal(
                    Errors.COORDINATOR_LOAD_IN_PROGRESS, "Too many offsets await their transactions. Try again.");
        }
        return offsets.stream()
                .<GroupRecord>map(each -> new PendingOffset(each.groupId(), each.partition(), producerId, each.value()))
                .toList();
    }

    /** Commits or drops the producer's pending offsets. A repeat changes nothing; one that is out of date is refused. */
    public void end(Marker marker) {
        Fence last = fences.get(marker.producerId());
        if (last != null && marker.producerEpoch() < last.producerEpoch()) {
            throw new Refusal(Errors.INVALID_PRODUCER_EPOCH, "The producer has ended a later transaction here.");
        }
        if (last != null && marker.coordinatorEpoch() < last.coordinatorEpoch()) {
            throw new Refusal(Errors.TRANSACTION_COORDINATOR_FENCED, "A later coordinator has written here.");
        }
        var records = new ArrayList<GroupRecord>();
        // What is pending under the epoch that such a marker has opened belongs to the next transaction (KIP-1228).
        boolean repeat = marker.epochBumped() && last != null && last.producerEpoch() == marker.producerEpoch();
        if (!repeat) {
            settle(marker, records);
        }
        if (!marker.epochBumped()) {
            inquiries.getOrDefault(marker.producerId(), List.of()).forEach(inquiry -> inquiry.overtaken = true);
        }
        if (last == null && fences.size() >= MAX_FENCES) {
            records.add(new LastMarker(fences.keySet().iterator().next(), null));
        }
        // It goes last, so that a marker which a crash cuts short is not taken for a repeat when it comes again.
        records.add(new LastMarker(
                marker.producerId(),
                new Fence(marker.producerEpoch(), marker.coordinatorEpoch(), effects.wallClockMs())));
        effects.writeInPieces(records);
    }

    private void settle(Marker marker, List<GroupRecord> records) {
        for (PendingOffset pending : store.pendingOf(marker.producerId())) {
            if (marker.commit() && store.stands(pending)) {
                records.add(new GroupRecord.Offset(pending.groupId(), pending.partition(), pending.value()));
            }
            records.add(pending.removal());
        }
    }

    public boolean hasFences() {
        return !fences.isEmpty();
    }

    /** The records that remove the fences which nothing can run into any more. */
    public List<GroupRecord> expiredFences() {
        long nowMs = effects.wallClockMs();
        return fences.entrySet().stream()
                .filter(fence -> nowMs - fence.getValue().writtenAtMs() >= FENCE_LIFETIME_MS)
                .filter(fence -> store.pendingOf(fence.getKey()).isEmpty())
                .<GroupRecord>map(fence -> new LastMarker(fence.getKey(), null))
                .toList();
    }
}
