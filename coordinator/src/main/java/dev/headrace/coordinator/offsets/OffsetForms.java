package dev.headrace.coordinator.offsets;

import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.coordinator.records.FieldReader;
import dev.headrace.coordinator.records.FieldWriter;
import dev.headrace.coordinator.records.GroupRecord.Offset;
import dev.headrace.coordinator.records.RecordForm;
import dev.headrace.protocol.PartitionId;
import java.util.List;

/** How offsets, and the transactions that commit them, are stored. */
public final class OffsetForms {
    public static final List<RecordForm<?>> ALL = List.of(
            new RecordForm<>(
                    0x4801,
                    Offset.class,
                    (record, out) -> {
                        writePartition(out.key(), record.partition());
                        out.value(record.value(), OffsetForms::writeOffset);
                    },
                    (groupId, in) -> new Offset(groupId, readPartition(in.key()), in.value(OffsetForms::readOffset))),
            new RecordForm<>(
                    0x4840,
                    PendingOffset.class,
                    (record, out) -> {
                        writePartition(out.key(), record.partition()).int64(record.producerId());
                        out.value(record.value(), OffsetForms::writeOffset);
                    },
                    (groupId, in) -> new PendingOffset(
                            groupId, readPartition(in.key()), in.key().int64(), in.value(OffsetForms::readOffset))),
            new RecordForm<>(
                    0x4841,
                    LastMarker.class,
                    (record, out) -> {
                        out.key().int64(record.producerId());
                        out.value(record.value(), OffsetForms::writeFence);
                    },
                    (groupId, in) -> new LastMarker(in.key().int64(), in.value(OffsetForms::readFence))));

    private OffsetForms() {}

    private static FieldWriter writePartition(FieldWriter out, PartitionId partition) {
        return out.uuid(partition.topicId()).int32(partition.index());
    }

    private static PartitionId readPartition(FieldReader in) {
        return new PartitionId(in.uuid(), in.int32());
    }

    private static void writeOffset(FieldWriter out, CommittedOffset offset) {
        out.int64(offset.offset()).int32(offset.leaderEpoch()).text(offset.metadata());
        out.int64(offset.committedAtMs()).int64(offset.expiresAtMs()).int64(offset.order());
    }

    private static CommittedOffset readOffset(FieldReader in) {
        return new CommittedOffset(in.int64(), in.int32(), in.text(), in.int64(), in.int64(), in.int64());
    }

    private static void writeFence(FieldWriter out, LastMarker.Fence fence) {
        out.int16(fence.producerEpoch()).int32(fence.coordinatorEpoch()).int64(fence.writtenAtMs());
    }

    private static LastMarker.Fence readFence(FieldReader in) {
        return new LastMarker.Fence((short) in.int16(), in.int32(), in.int64());
    }
}
