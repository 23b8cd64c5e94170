package dev.headrace.bench.assign;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.coordinator.group.api.assignor.GroupAssignment;
import org.apache.kafka.coordinator.group.api.assignor.PartitionAssignor;
import org.apache.kafka.coordinator.group.api.assignor.SubscribedTopicDescriber;
import org.apache.kafka.coordinator.group.api.assignor.SubscriptionType;
import org.apache.kafka.coordinator.group.assignor.RangeAssignor;
import org.apache.kafka.coordinator.group.assignor.UniformAssignor;
import org.apache.kafka.coordinator.group.modern.Assignment;
import org.apache.kafka.coordinator.group.modern.GroupSpecImpl;
import org.apache.kafka.coordinator.group.modern.MemberSubscriptionAndAssignmentImpl;
import org.jspecify.annotations.Nullable;

/** Gives Kafka's assignors what its coordinator keeps ready: each partition's holder, and whether all subscribe alike. */
final class KafkaAssigning implements Assigning<GroupAssignment>, SubscribedTopicDescriber {
    @Override
    public Supplier<GroupAssignment> prepare(
            Shape shape, List<Shape.Member> members, @Nullable GroupAssignment current) {
        PartitionAssignor assignor = shape.assignor.equals("range") ? new RangeAssignor() : new UniformAssignor();
        var specs = new HashMap<String, MemberSubscriptionAndAssignmentImpl>();
        var holders = new HashMap<Uuid, Map<Integer, String>>();
        for (var member : members) {
            var held = new HashMap<Uuid, Set<Integer>>();
            if (current != null) {
                partitionsOf(current, member.id()).forEach((topic, indexes) -> held.put(topic, new HashSet<>(indexes)));
            }
            held.forEach((topic, indexes) -> indexes.forEach(index ->
                    holders.computeIfAbsent(topic, first -> new HashMap<>()).put(index, member.id())));
            specs.put(
                    member.id(),
                    new MemberSubscriptionAndAssignmentImpl(
                            Optional.empty(), Optional.empty(), member.topics(), new Assignment(held)));
        }
        var type = shape.isAlike() ? SubscriptionType.HOMOGENEOUS : SubscriptionType.HETEROGENEOUS;
        var group = new GroupSpecImpl(specs, type, holders);
        return () -> assignor.assign(group, this);
    }

    @Override
    public Map<Uuid, Set<Integer>> partitionsOf(GroupAssignment assignment, String memberId) {
        return assignment.members().getOrDefault(memberId, Assignment.EMPTY).partitions();
    }

    @Override
    public int numPartitions(Uuid topicId) {
        return Shape.PARTITIONS_PER_TOPIC;
    }

    @Override
    public Set<String> racksForPartition(Uuid topicId, int partition) {
        return Set.of();
    }
}
