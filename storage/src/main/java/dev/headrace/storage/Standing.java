package dev.headrace.storage;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Where one producer's transactions stand in a log: the one that has no marker yet, and the last marker. */
public record Standing(@Nullable Open open, @Nullable LastMarker lastMarker) {
    static final Standing NONE = new Standing(null, null);

    /** A transaction with batches and no marker. */
    public record Open(short epoch, long firstOffset) {
        private static final int BYTES = 10;
    }

    /**
     * The latest marker of a producer.
     *
     * @param raisedEpoch whether it committed a transaction of a lower epoch, and so is known to end none of its own. An
     *     abort can end both: one that hangs, and the one whose batch was refused for that
     * @param abortOffset where the latest marker is that may have aborted a transaction of this same epoch, or -1
     * @param appendedMs when this replica took it
     */
    public record LastMarker(
            short epoch,
            int coordinatorEpoch,
            boolean raisedEpoch,
            long offset,
            long abortOffset,
            long timestampMs,
            long appendedMs) {
        private static final int BYTES = 39;
    }

    /** The highest producer epoch in either, or -1. */
    public short epoch() {
        return (short) Math.max(open == null ? -1 : open.epoch(), lastMarker == null ? -1 : lastMarker.epoch());
    }

    int encodedBytes() {
        return 1 + (open == null ? 0 : Open.BYTES) + (lastMarker == null ? 0 : LastMarker.BYTES);
    }

    void writeTo(ByteBuffer target) {
        target.put((byte) ((open == null ? 0 : 1) | (lastMarker == null ? 0 : 2)));
        if (open != null) {
            target.putShort(open.epoch()).putLong(open.firstOffset());
        }
        if (lastMarker != null) {
            target.putShort(lastMarker.epoch()).putInt(lastMarker.coordinatorEpoch());
            target.put((byte) (lastMarker.raisedEpoch() ? 1 : 0)).putLong(lastMarker.offset());
            target.putLong(lastMarker.abortOffset());
            target.putLong(lastMarker.timestampMs()).putLong(lastMarker.appendedMs());
        }
    }

    static Standing readFrom(ByteBuffer source) {
        byte parts = source.get();
        return new Standing(
                (parts & 1) == 0 ? null : new Open(source.getShort(), source.getLong()),
                (parts & 2) == 0
                        ? null
                        : new LastMarker(
                                source.getShort(),
                                source.getInt(),
                                source.get() == 1,
                                source.getLong(),
                                source.getLong(),
                                source.getLong(),
                                source.getLong()));
    }
}
