package dev.headrace.coordinator.runtime;

import dev.headrace.protocol.Refusal;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * One state machine's part of the {@link CoordinatorMemory}. It is reckoned from the last record of each key, so it
 * covers every kind of state alike and is the same after a replay. The checks throw a {@link Refusal}, and so belong
 * before a decision's first write. The coordinator's thread owns it.
 */
public final class Footprint<R> {
    /** The objects and map entries around a record's fields, those here included. */
    private static final int RECORD_OVERHEAD_BYTES = 256;

    private final CoordinatorMemory memory;
    private final RecordCodec<R> codec;
    private final Map<Bytes, Integer> sizeByKey = new HashMap<>();
    private long sizeBytes;
    private boolean released;

    Footprint(CoordinatorMemory memory, RecordCodec<R> codec) {
        this.memory = memory;
        this.codec = codec;
    }

    /** Before a new group or transactional id. */
    public void checkRoomForNewcomer() {
        if (!memory.admitsNewcomers()) {
            throw memory.refusal();
        }
    }

    /** Before something that is sure to take more. */
    public void checkRoom() {
        if (memory.isUsedUp()) {
            throw memory.refusal();
        }
    }

    /** There is always room for records that are no larger than those they replace. */
    public void checkRoomFor(List<? extends R> records) {
        if (memory.isUsedUp() && records.stream().mapToLong(this::growthBytes).sum() > 0) {
            throw memory.refusal();
        }
    }

    /** Counts in, or out, what is held without a record. */
    public void add(long bytes) {
        if (!released) {
            sizeBytes += bytes;
            memory.add(bytes);
        }
    }

    /** Takes a record that has been applied. */
    void count(ByteBuffer key, @Nullable ByteBuffer value) {
        int size = sizeOf(key, value);
        Integer before = value == null ? sizeByKey.remove(copyOf(key)) : sizeByKey.put(copyOf(key), size);
        add(size - (before == null ? 0L : before));
    }

    void release() {
        add(-sizeBytes);
        released = true;
    }

    private long growthBytes(R record) {
        SimpleRecord stored = codec.encode(record, 0);
        ByteBuffer key = Objects.requireNonNull(stored.key());
        return (long) sizeOf(key, stored.value()) - sizeByKey.getOrDefault(copyOf(key), 0);
    }

    /** Fields take more as objects than as stored, and the key is kept here too. */
    private static int sizeOf(ByteBuffer key, @Nullable ByteBuffer value) {
        return value == null ? 0 : RECORD_OVERHEAD_BYTES + 2 * (key.remaining() + value.remaining());
    }

    private static Bytes copyOf(ByteBuffer key) {
        return Bytes.wrap(Utils.toArray(key));
    }
}
