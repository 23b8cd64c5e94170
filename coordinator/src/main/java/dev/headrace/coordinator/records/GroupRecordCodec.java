package dev.headrace.coordinator.records;

import dev.headrace.coordinator.runtime.RecordCodec;
import dev.headrace.coordinator.runtime.UnreadableRecordException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.jspecify.annotations.Nullable;

/** The format of the offsets topic: a table of {@link RecordForm}s. */
public final class GroupRecordCodec implements RecordCodec<GroupRecord> {
    private final Map<Integer, RecordForm<?>> byType = new HashMap<>();
    private final Map<Class<?>, RecordForm<?>> byClass = new HashMap<>();

    public GroupRecordCodec(List<List<RecordForm<?>>> tables) {
        tables.forEach(forms -> forms.forEach(this::add));
    }

    private void add(RecordForm<?> form) {
        if (byType.put(form.type(), form) != null || byClass.put(form.recordClass(), form) != null) {
            throw new IllegalArgumentException("Two forms share the type or class of " + form.recordClass());
        }
    }

    @Override
    public SimpleRecord encode(GroupRecord record, long timestampMs) {
        return Objects.requireNonNull(byClass.get(record.getClass()), "a record has no form")
                .encode(record, timestampMs);
    }

    @Override
    public GroupRecord decode(ByteBuffer keyBytes, @Nullable ByteBuffer value) {
        var key = new FieldReader(keyBytes);
        int type = key.int16();
        RecordForm<?> form = byType.get(type);
        if (form == null) {
            throw new UnreadableRecordException("has the unknown type " + type);
        }
        GroupRecord record = form.reader().apply(key.text(), new RecordForm.In(key, value));
        key.requireEnd();
        return record;
    }
}
