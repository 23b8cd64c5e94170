package dev.headrace.server.api.records;

import dev.headrace.protocol.Refusal;
import dev.headrace.replication.EpochEnd;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.storage.LogSlice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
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
    /** Up to this size, a copy into the reply costs less than a system call and a packet of its own. */
    private static final int MAX_COPIED_SLICE_BYTES = 8 * 1024;

    private static final int MAX_COPIED_BYTES = 256 * 1024;
    private static final Logger LOG = LoggerFactory.getLogger(FetchPass.class);

    private final FetchPlan plan;
    private final Leaders leaders;
    private final ReadGate gate;
    private final long gateVersion;
    private final ReadAhead readAhead;
    private final List<ReadAhead.Wanted> nextReads = new ArrayList<>();
    private final List<PartitionData> results;
    private final List<Tail> tails = new ArrayList<>();
    private long bytesRead;
    private long bytesCopied;
    private boolean urgent;
    private boolean withheld;

    /** A leader, and its high watermark when it was read. */
    record Tail(PartitionLeader leader, long highWatermark) {}

    FetchPass(FetchPlan plan, Leaders leaders, ReadGate gate, ReadAhead readAhead) {
        this.gate = gate;
        this.gateVersion = gate.version();
        this.readAhead = readAhead;
        this.plan = plan;
        this.leaders = leaders;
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

    /** What the reader is likely to ask for once it has these results. */
    List<ReadAhead.Wanted> nextReads() {
        return nextReads;
    }

    List<Tail> tails() {
        return tails;
    }

    /** Whether the gate kept a partition's records back. Such a partition has no tail: its appends are no news. */
    boolean hasWithheld() {
        return withheld;
    }

    /** From before the gate was first asked. */
    long gateVersion() {
        return gateVersion;
    }

    /** Whether there is no reason to wait: enough was read, more is there than fitted, or something needs telling. */
    boolean isWorthSending() {
        return urgent || bytesRead >= plan.minBytes() || results.isEmpty();
    }

    void discard() {
        for (PartitionData result : results) {
            if (result.records() instanceof SliceRecords records) {
                records.slice().close();
            }
        }
    }

    private @Nullable PartitionData readOrRefuse(FetchTarget target, boolean mayBlock) {
        try {
            return read(target, mayBlock);
        } catch (Refusal refusal) {
            return failed(refusal.error());
        } catch (OffsetOutOfRangeException overtakenByRetention) {
            return failed(Errors.OFFSET_OUT_OF_RANGE);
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
                && error != Errors.INVALID_REQUEST;
        return new PartitionData()
                .setErrorCode(error.code())
                .setHighWatermark(-1)
                .setAbortedTransactions(found ? null : List.of())
                .setRecords(MemoryRecords.EMPTY);
    }

    private @Nullable PartitionData read(FetchTarget target, boolean mayBlock) throws IOException {
        PartitionLeader leader = leaders.require(target.partition(), target.knownEpoch());
        if (plan.fromReplica()) {
            // Replicas are pushed to, so whoever claims to be one is not.
            return failed(target.knownEpoch() < 0 ? Errors.NOT_LEADER_OR_FOLLOWER : Errors.UNKNOWN_LEADER_EPOCH);
        }
        if (!leader.policy().access().reads()) {
            // A Fetch reply has no room for a message. Clients show this code to the application, naming the topic.
            return failed(Errors.TOPIC_AUTHORIZATION_FAILED);
        }
        if (target.offset() < leader.startOffset()) {
            return failed(Errors.OFFSET_OUT_OF_RANGE);
        }
        if (target.lastFetchedEpoch() >= 0) {
            EpochEnd end = leader.endOfEpoch(target.lastFetchedEpoch());
            if (end.equals(EpochEnd.UNKNOWN)) {
                return failed(Errors.OFFSET_OUT_OF_RANGE);
            }
            if (end.epoch() < target.lastFetchedEpoch() || end.endOffset() < target.offset()) {
                return diverged(leader, end);
            }
        }
        if (target.offset() > leader.endOffset()) {
            return failed(Errors.OFFSET_OUT_OF_RANGE);
        }
        if (gate.withholds(leader.id(), leader.policy().topicName(), plan.reader())) {
            // Not dropped from the results: the Java client discards a full reply that lacks a partition.
            withheld = true;
            return served(leader, MemoryRecords.EMPTY);
        }
        long highWatermark = leader.highWatermark();
        BaseRecords records = target.offset() < highWatermark
                ? readRecords(leader, target, highWatermark, mayBlock)
                : MemoryRecords.EMPTY;
        if (records == null) {
            return null;
        }
        tails.add(new Tail(leader, highWatermark));
        return served(leader, records);
    }

    private @Nullable BaseRecords readRecords(
            PartitionLeader leader, FetchTarget target, long highWatermark, boolean mayBlock) throws IOException {
        int maxBytes = (int) Math.max(0, Math.min(target.maxBytes(), plan.maxBytes() - bytesRead));
        // The first batch goes out whole whatever the limits, or a reader could be stuck behind it for ever.
        boolean first = bytesRead == 0;
        if (maxBytes == 0 && !first) {
            urgent = true;
            return MemoryRecords.EMPTY;
        }
        LogSlice slice = leader.readRecent(target.offset(), maxBytes, first);
        if (slice == null) {
            slice = readAhead.take(new ReadAhead.Wanted(leader, target.offset(), maxBytes));
            if (slice == null && !mayBlock) {
                return null;
            }
            slice = slice != null ? slice : leader.read(target.offset(), maxBytes, first);
            if (slice.sizeBytes() > MAX_COPIED_SLICE_BYTES && slice.endOffset() < highWatermark) {
                nextReads.add(new ReadAhead.Wanted(leader, slice.endOffset(), maxBytes));
            }
        }
        bytesRead += slice.sizeBytes();
        urgent |= bytesRead > 0 && slice.endOffset() < highWatermark;
        return toRecords(slice);
    }

    private BaseRecords toRecords(LogSlice slice) throws IOException {
        FileChannel file = slice.file();
        boolean small = slice.sizeBytes() <= MAX_COPIED_SLICE_BYTES && bytesCopied < MAX_COPIED_BYTES;
        if (file != null && !small) {
            return new SliceRecords(slice, file);
        }
        try (slice) {
            ByteBuffer copy = ByteBuffer.allocate(slice.sizeBytes());
            slice.copyTo(copy);
            bytesCopied += copy.capacity();
            return MemoryRecords.readableRecords(copy.flip());
        }
    }

    /** The reader has records that this log does not, and is told where the two part (KIP-595). */
    private PartitionData diverged(PartitionLeader leader, EpochEnd end) {
        urgent = true;
        PartitionData result = served(leader, MemoryRecords.EMPTY).setAbortedTransactions(null);
        result.divergingEpoch().setEpoch(end.epoch()).setEndOffset(end.endOffset());
        return result;
    }

    /** The high watermark is read after the records, so that it is never below them. */
    private PartitionData served(PartitionLeader leader, BaseRecords records) {
        long highWatermark = leader.highWatermark();
        return new PartitionData()
                .setHighWatermark(highWatermark)
                .setLastStableOffset(highWatermark)
                .setLogStartOffset(leader.startOffset())
                .setAbortedTransactions(plan.readCommitted() ? List.of() : null)
                .setRecords(records);
    }
}
