package dev.headrace.client;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/**
 * Chooses a member's partitions. The consumer asks again whenever the group changes, releases what is no longer chosen,
 * and claims the rest as soon as it is free and readable. It is called on the polling thread.
 */
@FunctionalInterface
public interface ClaimRule {
    /** The partitions that this member should hold. Those that the group does not list are passed over. */
    Set<TopicPartition> choose(GroupView group);

    /**
     * Deals each topic's partitions round the slots. A partition's slot never changes, so new partitions move no old
     * ones, and those of an empty slot wait for its member. Of {@code n} topics in order of name, partition {@code p} of
     * topic {@code i} belongs to slot {@code (i * slots / n + p) % slots}, which members in other languages can rely on.
     *
     * <p>In a group without slots every member wants every partition: whoever comes first reads, and the others stand by.
     */
    static ClaimRule spread() {
        return group -> {
            int slots = group.slots().orElse(1);
            int slot = group.slot().orElse(0);
            Map<String, Integer> firstSlots = new HashMap<>();
            List<String> topics = group.topics();
            for (int i = 0; i < topics.size(); i++) {
                firstSlots.put(topics.get(i), i * slots / topics.size());
            }
            return group.partitions().stream()
                    .map(GroupView.Partition::id)
                    .filter(id -> (firstSlots.getOrDefault(id.topic(), 0) + id.partition()) % slots == slot)
                    .collect(Collectors.toUnmodifiableSet());
        };
    }
}
