package dev.headrace.client;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * This member's part of a checkpoint to restore. Nothing is granted until every slot is filled; then the offsets of all
 * members are committed in one step.
 *
 * @param sessionKey names the checkpoint. A member with another is refused until the group is empty.
 * @param offsets the next offsets to read, for any partitions of the group's topics
 * @param onConflict which offset counts where members differ. All must choose the same.
 */
public record CoordinatedStart(String sessionKey, Map<TopicPartition, Long> offsets, OnConflict onConflict) {

    /** Copies the offsets. */
    public CoordinatedStart {
        requireNonNull(sessionKey, "sessionKey");
        requireNonNull(onConflict, "onConflict");
        offsets = Map.copyOf(offsets);
    }

    /** How rival offsets for one partition are settled. */
    public enum OnConflict {
        /** Records may be read again, and none is missed. */
        SMALLER,
        /** Records may be missed, and none is read again. */
        LARGER
    }
}
