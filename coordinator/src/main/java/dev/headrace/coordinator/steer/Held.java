package dev.headrace.coordinator.steer;

import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.PartitionId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;

/** The partitions that those members of a group hold which look alike to a partition's leader. */
public record Held(String groupId, ClientIdentity client, Set<PartitionId> partitions) {
    /** What the group holds now of the topics that pass the test. */
    public static Set<Held> by(String groupId, Group group, Predicate<Uuid> topics) {
        var byClient = new HashMap<ClientIdentity, Set<PartitionId>>();
        group.holders().forEach((partition, holder) -> {
            if (topics.test(partition.topicId())) {
                byClient.computeIfAbsent(holder.client(), client -> new HashSet<>())
                        .add(partition);
            }
        });
        return byClient.entrySet().stream()
                .map(each -> new Held(groupId, each.getKey(), each.getValue()))
                .collect(Collectors.toUnmodifiableSet());
    }
}
