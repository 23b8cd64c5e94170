package dev.headrace.bench.assign;

import dev.headrace.coordinator.assign.AssignableTopic;
import dev.headrace.coordinator.assign.Assignor;
import dev.headrace.coordinator.assign.PartitionSet;
import dev.headrace.coordinator.assign.Subscriber;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

final class HeadraceAssigning implements Assigning<Map<String, PartitionSet>> {
    @Override
    public Supplier<Map<String, PartitionSet>> prepare(
            Shape shape, List<Shape.Member> members, @Nullable Map<String, PartitionSet> current) {
        var assignor = Objects.requireNonNull(Assignor.named(shape.assignor));
        var topics = shape.topics().stream()
                .map(id -> AssignableTopic.withoutRacks(id, Shape.PARTITIONS_PER_TOPIC))
                .toList();
        Map<String, PartitionSet> held = current == null ? Map.of() : current;
        var subscribers = members.stream()
                .map(member -> new Subscriber(
                        member.id(), null, null, member.topics(), held.getOrDefault(member.id(), PartitionSet.EMPTY)))
                .toList();
        return () -> assignor.assign(subscribers, topics);
    }

    @Override
    public Map<Uuid, List<Integer>> partitionsOf(Map<String, PartitionSet> assignment, String memberId) {
        return assignment.getOrDefault(memberId, PartitionSet.EMPTY).byTopic();
    }
}
