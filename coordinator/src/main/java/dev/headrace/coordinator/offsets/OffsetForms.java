package dev.headrace.coordinator.offsets;

import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.coordinator.records.FieldReader;
import dev.headrace.coordinator.records.FieldWriter;
import dev.headrace.coordinator.records.GroupRecord.Offset;
import dev.headrace.coordinator.records.RecordForm;
import dev.headrace.protocol.PartitionId;
import java.util.List;

/** How offsets are stored. */
public final class OffsetForms {
    public static final List<RecordForm<?>> ALL = List.of(new RecordForm<>(
            0x4801,
            Offset.class,
            (record, out) -> {
                out.key()
                        .uuid(record.partition().topicId())
                        .int32(record.partition().index());
                out.value(record.value(), OffsetForms::writeOffset);
            },
            (groupId, in) -> new Offset(
                    groupId, new PartitionId(in.key().uuid(), in.key().int32()), in.value(OffsetForms::readOffset))));

    private OffsetForms() {}

    private static void writeOffset(FieldWriter out, CommittedOffset offset) {
        out.int64(offset.offset()).int32(offset.leaderEpoch()).text(offset.metadata());
        out.int64(offset.committedAtMs()).int64(offset.expiresAtMs());
    }

    private static CommittedOffset readOffset(FieldReader in) {
        return new CommittedOffset(in.int64(), in.int32(), in.text(), in.int64(), in.int64());
    }
}
