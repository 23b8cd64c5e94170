package dev.headrace.server.api.records;

import dev.headrace.protocol.Refusal;
import dev.headrace.replication.EpochEnd;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.storage.ReadRange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.errors.OffsetOutOfRangeException;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt to read a fetch's partitions, in order and within its byte limits. It starts on the event loop, and goes
 * on from a disk thread once a partition needs data that may not be in memory. One thread has it at a time.
 */
final class FetchPass {
    private static final Logger LOG = LoggerFactory.getLogger(FetchPass.class);

    private final FetchPlan plan;
    private final Sources sources;
    private final ReadGate gate;
    private final long gateVersion;
    private final List<PartitionData> results;
    private final List<Tail> tails = new ArrayList<>();
    private final List<RecordSource> used = new ArrayList<>();
    private final List<ReadGate.Sent> gated = new ArrayList<>();
    private long bytesRead;
    private long usefulBytes;
    private long lookAgainMs = Allowance.NEVER;
    private boolean urgent;

    /** A replica, and its high watermark before it was read. */
    record Tail(ReadableReplica replica, long highWatermark) {}

    FetchPass(FetchPlan plan, Sources sources, ReadGate gate) {
        this.plan = plan;
        this.sources = sources;
        this.gate = gate;
        this.gateVersion = gate.version();
        this.results = new ArrayList<>(plan.targets().size());
    }

    /** Reads on from where it stopped. Returns false if it must be called again on a thread that may block. */
    boolean proceed(boolean mayBlock) {
        while (results.size() < plan.targets().size()) {
            FetchTarget target = plan.targets().get(results.size());
            PartitionData result = readOrRefuse(target, mayBlock);
            if (result == null) {
                return false;
            }
            results.add(result.setPartitionIndex(target.partition().index()));
        }
        return true;
    }

    /** In the order of the plan's targets. */
    List<PartitionData> results() {
        return results;
    }

    /** A partition of which the reader may have nothing has no tail: its appends are no news. */
    List<Tail> tails() {
        return tails;
    }

    /** Whether the gate limited any partition, so that a change of the gate is news. */
    boolean isGated() {
        return !gated.isEmpty();
    }

    /** From before the gate was first asked. */
    long gateVersion() {
        return gateVersion;
    }

    /** When the first partition that was held back may be read again, or {@link Allowance#NEVER}. */
    long lookAgainMs() {
        return lookAgainMs;
    }

    /** Whether there is no reason to wait: enough was read, more is there than fitted, or something needs telling. */
    boolean isWorthSending() {
        return urgent || usefulBytes >= plan.minBytes() || results.isEmpty();
    }

    /** Tells the gate and the sources that the results are going out. */
    void sent() {
        if (isGated()) {
            gate.sent(gated);
        }
        used.forEach(RecordSource::sent);
    }

    void discard() {
        results.forEach(result -> release(result.records()));
    }

    private static void release(BaseRecords records) {
        if (records instanceof SliceRecords sliced) {
            sliced.slice().close();
        }
    }

    private @Nullable PartitionData readOrRefuse(FetchTarget target, boolean mayBlock) {
        try {
            return read(target, mayBlock);
        } catch (Refusal refusal) {
            return failed(refusal.error());
        } catch (IOException e) {
            LOG.warn("A fetch could not read its records: {}", e.getMessage());
            return failed(Errors.KAFKA_STORAGE_ERROR);
        }
    }

    private PartitionData failed(Errors error) {
        urgent = true;
        return failure(error);
    }

    /** As in Kafka, the aborted transactions are null if the partition was found, and an empty list if not. */
    static PartitionData failure(Errors error) {
        boolean found = error != Errors.UNKNOWN_TOPIC_OR_PARTITION
                && error != Errors.UNKNOWN_TOPIC_ID
                && error != Errors.INVALID_REQUEST
                && error != Errors.TOPIC_AUTHORIZATION_FAILED;
        return new PartitionData()
                .setErrorCode(error.code())
                .setHighWatermark(-1)
                .setAbortedTransactions(found ? null : List.of())
                .setRecords(MemoryRecords.EMPTY);
    }

    private @Nullable PartitionData read(FetchTarget target, boolean mayBlock) throws IOException {
        RecordSource source = sources.of(results.size());
        if (source == null) {
            return backToLeader(target);
        }
        try {
            return read(source, target, mayBlock);
        } catch (OffsetOutOfRangeException overtakenByRetention) {
            return source.replica().leads() ? failed(Errors.OFFSET_OUT_OF_RANGE) : backToLeader(target);
        }
    }

    private @Nullable PartitionData read(RecordSource source, FetchTarget target, boolean mayBlock) throws IOException {
        ReadableReplica replica = source.replica();
        PartitionData objection = objection(target, source);
        if (objection != null) {
            return replica.leads() || plan.fromReplica() ? objection : backToLeader(target);
        }
        long highWatermark = replica.highWatermark();
        long limitOffset = plan.readCommitted() ? replica.lastStableOffset() : highWatermark;
        var reading =
                new Reading(plan.reader(), source.partition(), source.topic(), replica, target.offset(), limitOffset);
        Allowance allowance = gate.allowance(reading, mayBlock);
        if (allowance == null) {
            return null;
        }
        if (!allowance.isFree() && !replica.leads()) {
            return backToLeader(target);
        }
        int follower = allowance.isFree() && replica.leads()
                ? plan.racks().followerFor(replica, target.offset())
                : Racks.NOBODY;
        if (follower != Racks.NOBODY) {
            urgent = true;
            return served(replica, Excerpt.EMPTY).setPreferredReadReplica(follower);
        }
        Excerpt excerpt = Excerpt.EMPTY;
        if (allowance.isNothing()) {
            // Not dropped from the results: the Java client discards a full reply that lacks a partition.
            lookAgainMs = Math.min(lookAgainMs, allowance.lookAgainMs());
        } else {
            if (target.offset() < limitOffset) {
                excerpt = readRecords(source, target, limitOffset, allowance, mayBlock);
                if (excerpt == null) {
                    return null;
                }
            }
            tails.add(new Tail(replica, highWatermark));
        }
        if (!allowance.isFree()) {
            gated.add(new ReadGate.Sent(reading, allowance, excerpt.records().sizeInBytes()));
        }
        return served(replica, excerpt);
    }

    /** Only the leader limits a reader, or tells it that its offset is out of range. */
    private PartitionData backToLeader(FetchTarget target) {
        int leader = plan.racks().leaderOf(target);
        return leader == Racks.NOBODY
                ? failed(Errors.NOT_LEADER_OR_FOLLOWER)
                : failed(Errors.NONE).setPreferredReadReplica(leader);
    }

    /** Null if the reader may read on from where it is. */
    private @Nullable PartitionData objection(FetchTarget target, RecordSource source) {
        ReadableReplica replica = source.replica();
        if (plan.fromReplica()) {
            // Replicas are pushed to, so whoever claims to be one is not.
            return failed(target.knownEpoch() < 0 ? Errors.NOT_LEADER_OR_FOLLOWER : Errors.UNKNOWN_LEADER_EPOCH);
        }
        if (!replica.policy().access().reads()) {
            // A Fetch reply has no room for a message. Clients show this code to the application, naming the topic.
            return failed(Errors.TOPIC_AUTHORIZATION_FAILED);
        }
        if (!source.hasAllFrom(target.offset())) {
            return failed(Errors.OFFSET_OUT_OF_RANGE);
        }
        if (target.lastFetchedEpoch() >= 0) {
            EpochEnd end = replica.endOfEpoch(target.lastFetchedEpoch());
            if (end.equals(EpochEnd.UNKNOWN)) {
                return failed(Errors.OFFSET_OUT_OF_RANGE);
            }
            if (end.epoch() < target.lastFetchedEpoch() || end.endOffset() < target.offset()) {
                return diverged(replica, end);
            }
        }
        return target.offset() > replica.endOffset() ? failed(Errors.OFFSET_OUT_OF_RANGE) : null;
    }

    private @Nullable Excerpt readRecords(
            RecordSource source, FetchTarget target, long limitOffset, Allowance allowance, boolean mayBlock)
            throws IOException {
        int roomBytes = (int) Math.max(0, Math.min(target.maxBytes(), plan.maxBytes() - bytesRead));
        // The first batch goes out whole whatever the limits, or a reader could be stuck behind it for ever.
        boolean first = usefulBytes == 0;
        if (roomBytes == 0 && !first) {
            urgent = true;
            return Excerpt.EMPTY;
        }
        boolean trimmed = allowance.maxBytes() < roomBytes;
        var range = new ReadRange(
                target.offset(), limitOffset, Math.min(roomBytes, allowance.maxBytes()), first || trimmed);
        Excerpt excerpt = source.read(range, mayBlock);
        if (excerpt == null) {
            return null;
        }
        if (!first && trimmed && excerpt.records().sizeInBytes() > roomBytes) {
            release(excerpt.records());
            urgent = true;
            return Excerpt.EMPTY;
        }
        used.add(source);
        bytesRead += excerpt.records().sizeInBytes();
        usefulBytes += excerpt.usefulBytes();
        urgent |= excerpt.cutShort();
        return excerpt;
    }

    /** The reader has records that this log does not, and is told where the two part (KIP-595). */
    private PartitionData diverged(ReadableReplica replica, EpochEnd end) {
        urgent = true;
        PartitionData result = served(replica, Excerpt.EMPTY).setAbortedTransactions(null);
        result.divergingEpoch().setEpoch(end.epoch()).setEndOffset(end.endOffset());
        return result;
    }

    /** The marks are read after the records, and the lower first, so that none is below what it bounds. */
    private PartitionData served(ReadableReplica replica, Excerpt excerpt) {
        return new PartitionData()
                .setLastStableOffset(replica.lastStableOffset())
                .setHighWatermark(replica.highWatermark())
                .setLogStartOffset(replica.startOffset())
                .setAbortedTransactions(plan.readCommitted() ? excerpt.aborted() : null)
                .setRecords(excerpt.records());
    }
}
