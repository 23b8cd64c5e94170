package dev.headrace.coordinator.offsets;

import dev.headrace.coordinator.records.GroupRecord;
import org.jspecify.annotations.Nullable;

/** What the latest end of a producer's transaction in this partition fences. It belongs to no group. */
public record LastMarker(long producerId, @Nullable Fence value) implements GroupRecord {
    /** Anything from a lower epoch of either kind is out of date. */
    public record Fence(short producerEpoch, int coordinatorEpoch, long writtenAtMs) {}

    @Override
    public String groupId() {
        return "";
    }
}
