package dev.headrace.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;

/**
 * What ends a producer's transaction in one partition.
 *
 * @param epochBumped whether the producer's epoch was raised to end the transaction, so that what is sent with the
 *     marker's epoch belongs to the next one (KIP-890, KIP-1228). A log does not store this.
 */
public record Marker(long producerId, short producerEpoch, boolean commit, int coordinatorEpoch, boolean epochBumped) {
    /** Reads a control batch whose checksum is right. */
    public static Marker read(RecordBatch batch) {
        Record record = batch.iterator().next();
        EndTransactionMarker stored = EndTransactionMarker.deserialize(record);
        return new Marker(
                batch.producerId(),
                batch.producerEpoch(),
                stored.controlType() == ControlRecordType.COMMIT,
                stored.coordinatorEpoch(),
                false);
    }

    /** Reads the control batch that is the buffer's readable bytes. */
    public static Marker read(ByteBuf batch) {
        return read(
                MemoryRecords.readableRecords(batch.nioBuffer()).batchIterator().next());
    }

    /** A control batch that has yet to be given its offset. The caller releases it. */
    public ByteBuf toBatch(long timestampMs) {
        var stored =
                new EndTransactionMarker(commit ? ControlRecordType.COMMIT : ControlRecordType.ABORT, coordinatorEpoch);
        return Unpooled.wrappedBuffer(
                MemoryRecords.withEndTransactionMarker(timestampMs, producerId, producerEpoch, stored)
                        .buffer());
    }
}
