package dev.headrace.coordinator.steer;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.GroupControls.Pause;
import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.PartitionId;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;

/** Another group that holds one of a group's partitions under the same identity, so that leaders cannot tell the two apart. */
public record Twin(String groupId, String topic, ClientIdentity client) {
    /** The twins that the group has, or would have, with this pause. */
    public static List<Twin> of(String groupId, Pause pause, Collection<Held> all, ClusterImage image) {
        return where(
                groupId,
                (other, topic) ->
                        pause.covers(topic) && !image.groups().of(other).pause().covers(topic),
                all,
                image);
    }

    /** The group's twins for which the test, of the other group and the topic, says that it matters. */
    public static List<Twin> where(
            String groupId, BiPredicate<String, String> matters, Collection<Held> all, ClusterImage image) {
        var own = new HashMap<ClientIdentity, Set<PartitionId>>();
        all.stream()
                .filter(held -> held.groupId().equals(groupId))
                .forEach(held -> own.put(held.client(), held.partitions()));
        var twins = new HashSet<Twin>();
        for (Held other : all) {
            Set<PartitionId> same = own.get(other.client());
            if (same == null || other.groupId().equals(groupId)) {
                continue;
            }
            for (PartitionId partition : other.partitions()) {
                Topic topic = same.contains(partition) ? image.topicOrView(partition.topicId()) : null;
                if (topic != null && matters.test(other.groupId(), topic.name())) {
                    twins.add(new Twin(other.groupId(), topic.name(), other.client()));
                }
            }
        }
        return twins.stream()
                .sorted(Comparator.comparing(Twin::groupId)
                        .thenComparing(Twin::topic)
                        .thenComparing(twin -> twin.client().clientId()))
                .toList();
    }
}
