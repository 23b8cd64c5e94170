package dev.headrace.coordinator.assign;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Computes a group's target assignment. It is a pure function, so any thread may call it, and the order of its input
 * makes no difference. Given its own result as the current target, it changes nothing.
 */
public interface Assignor {
    /** What a client puts in {@code group.remote.assignor}. */
    String name();

    /**
     * Gives each partition of each topic that has a subscriber to exactly one of them. Subscriptions to, and current
     * partitions of, topics that are not given are ignored.
     *
     * @return the new target of every member, by member id
     */
    Map<String, PartitionSet> assign(Collection<Subscriber> members, Collection<AssignableTopic> topics);

    /** Every assignor, the default one first. */
    static List<Assignor> all() {
        return List.of(new UniformAssignor(), new RangeAssignor());
    }

    static @Nullable Assignor named(String name) {
        return all().stream().filter(each -> each.name().equals(name)).findAny().orElse(null);
    }
}
