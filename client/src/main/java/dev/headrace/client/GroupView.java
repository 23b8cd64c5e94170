package dev.headrace.client;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.kafka.common.TopicPartition;

/**
 * The group as this member last heard of it.
 *
 * @param state whether claims are granted
 * @param topics what the group reads, in order of name, including any that have been deleted
 * @param slots the number of places in the group, if it has places
 * @param slot this member's place
 * @param partitions those that exist, in order of topic and number
 */
public record GroupView(
        State state, List<String> topics, OptionalInt slots, OptionalInt slot, List<Partition> partitions) {

    /** Copies the lists. */
    public GroupView {
        topics = topics.stream().sorted().toList();
        partitions = List.copyOf(partitions);
    }

    /** Whether claims are granted, and if not, why. */
    public enum State {
        /** Claims are granted. */
        OPEN,
        /** A coordinated start waits for its members. */
        AWAITING_SLOTS,
        /** The group has fewer members than its policy demands. Claims already granted stay. */
        AWAITING_MEMBERS,
        /** A reason that is newer than this library. */
        UNKNOWN
    }

    /**
     * One partition of the group's topics.
     *
     * @param id its topic and number
     * @param readable whether it has a leader that accepts reads
     * @param holder the id of the member that has claimed it
     */
    public record Partition(TopicPartition id, boolean readable, Optional<String> holder) {}
}
