package dev.headrace.coordinator.runtime;

import java.nio.ByteBuffer;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.jspecify.annotations.Nullable;

/** Turns a state machine's records into the keys and values of a compacted topic, and back. */
public interface RecordCodec<R> {
    SimpleRecord encode(R record, long timestampMs);

    /** Throws {@link UnreadableRecordException} for anything that it does not fully understand. */
    R decode(ByteBuffer key, @Nullable ByteBuffer value);
}
