package dev.headrace.server.api.records;

import dev.headrace.protocol.Batch;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.frames.RequestFrame;
import dev.headrace.protocol.records.InvalidRecords;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.Placement;
import io.netty.buffer.ByteBuf;
import java.util.Set;
import org.apache.kafka.common.message.ProduceResponseData.BatchIndexAndErrorMessage;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.jspecify.annotations.Nullable;

/** One partition's part of a Produce request: where its bytes are in the frame, and what became of them. */
final class ProducedBatch {
    private static final long NO_OFFSET = -1;
    private static final Set<Errors> WITHOUT_START_OFFSET = Set.of(
            Errors.CORRUPT_MESSAGE, Errors.MESSAGE_TOO_LARGE, Errors.RECORD_LIST_TOO_LARGE, Errors.KAFKA_STORAGE_ERROR);

    private final PartitionRef partition;
    private final int at;
    private final int length;
    private final RefusedBatches.@Nullable Mark mark;
    private final boolean transactional;
    private volatile @Nullable PartitionProduceResponse result;

    ProducedBatch(PartitionRef partition, @Nullable BaseRecords records, RequestFrame frame) {
        this.partition = partition;
        this.at = records == null ? 0 : frame.indexOf(records);
        this.length = records == null ? 0 : records.sizeInBytes();
        ByteBuf bytes = frame.bytes();
        boolean hasHeader = length >= Batch.HEADER_BYTES && Batch.magic(bytes, at) == Batch.MAGIC;
        this.mark = hasHeader && Batch.producerId(bytes, at) >= 0 ? RefusedBatches.Mark.of(partition, bytes, at) : null;
        this.transactional = hasHeader && Batch.isTransactional(bytes, at);
    }

    PartitionRef partition() {
        return partition;
    }

    int at() {
        return at;
    }

    int length() {
        return length;
    }

    /** Null unless the producer is idempotent. */
    RefusedBatches.@Nullable Mark mark() {
        return mark;
    }

    boolean isTransactional() {
        return transactional;
    }

    void acknowledge(Placement placement, PartitionLeader leader) {
        if (!placement.isExact()) {
            // The Java client and librdkafka report this to the application as a success without an offset.
            result = failure(
                            Errors.DUPLICATE_SEQUENCE_NUMBER,
                            "The batch is already stored, at an offset that is no longer known. Do not send it again.")
                    .setLogStartOffset(leader.startOffset());
            return;
        }
        // Kafka answers a retry with the original's timestamp, whatever its type.
        boolean withTime =
                placement.duplicate() || leader.policy().batches().timestamps().logAppendTime();
        result = new PartitionProduceResponse()
                .setIndex(partition.index())
                .setBaseOffset(placement.baseOffset())
                .setLogAppendTimeMs(withTime ? placement.timestampMs() : -1)
                .setLogStartOffset(leader.startOffset());
    }

    /** The client compares the start offset with its own acks, to tell lost records from expired producer state. */
    void refuse(Refusal refusal, @Nullable PartitionLeader leader) {
        PartitionProduceResponse failed = failure(refusal.error(), refusal.getMessage())
                .setLogStartOffset(
                        leader == null || WITHOUT_START_OFFSET.contains(refusal.error())
                                ? NO_OFFSET
                                : leader.startOffset());
        if (refusal instanceof InvalidRecords invalid) {
            invalid.faults()
                    .forEach(fault -> failed.recordErrors()
                            .add(new BatchIndexAndErrorMessage()
                                    .setBatchIndex(fault.index())
                                    .setBatchIndexErrorMessage(fault.reason())));
        }
        result = failed;
    }

    /** What to tell the client now. */
    PartitionProduceResponse result() {
        PartitionProduceResponse known = result;
        return known != null
                ? known
                : failure(Errors.REQUEST_TIMED_OUT, "The batch was not synced in time, and may yet be. Send it again.");
    }

    private PartitionProduceResponse failure(Errors error, String message) {
        return new PartitionProduceResponse()
                .setIndex(partition.index())
                .setErrorCode(error.code())
                .setErrorMessage(message)
                .setBaseOffset(NO_OFFSET);
    }
}
