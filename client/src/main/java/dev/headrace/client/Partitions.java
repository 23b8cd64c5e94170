package dev.headrace.client;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The member's copy of the group's list, which heartbeats keep current. It is immutable. */
record Partitions(
        @Nullable String version, GroupView view, Map<TopicPartition, Coordinator.Listing> listings, ViewNames views) {
    static final Partitions NONE = new Partitions(
            null,
            new GroupView(GroupView.State.UNKNOWN, List.of(), OptionalInt.empty(), OptionalInt.empty(), List.of()),
            Map.of(),
            ViewNames.NONE);

    static final Comparator<TopicPartition> ORDER =
            Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition);

    Partitions after(Coordinator.Changes changes, List<String> topics, Coordinator.Registration registration) {
        Map<TopicPartition, Coordinator.Listing> next = new HashMap<>(changes.complete() ? Map.of() : listings);
        changes.removed().forEach(next::remove);
        changes.changed().forEach(listing -> next.put(listing.partition().id(), listing));
        List<GroupView.Partition> sorted = next.values().stream()
                .map(Coordinator.Listing::partition)
                .sorted(Comparator.comparing(GroupView.Partition::id, ORDER))
                .toList();
        var nextView = new GroupView(changes.state(), topics, registration.slots(), registration.slot(), sorted);
        return new Partitions(changes.version(), nextView, Collections.unmodifiableMap(next), registration.views());
    }

    long tokenOf(TopicPartition partition) {
        Coordinator.Listing listing = listings.get(partition);
        return listing == null ? Coordinator.Listing.NO_TOKEN : listing.token();
    }
}
