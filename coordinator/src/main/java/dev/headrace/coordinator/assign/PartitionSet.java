package dev.headrace.coordinator.assign;

import dev.headrace.protocol.PartitionId;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** An immutable set of partitions, in order of topic id and then of index. */
public final class PartitionSet extends AbstractSet<PartitionId> {
    public static final PartitionSet EMPTY = new PartitionSet(new PartitionId[0]);

    private static final Comparator<PartitionId> ORDER =
            Comparator.comparing(PartitionId::topicId).thenComparingInt(PartitionId::index);

    private final PartitionId[] partitions;

    /** Takes over an array that is in order and has no duplicates. */
    PartitionSet(PartitionId[] partitions) {
        this.partitions = partitions;
    }

    public static PartitionSet of(Collection<PartitionId> partitions) {
        return of(partitions.stream());
    }

    public static PartitionSet of(Stream<PartitionId> partitions) {
        return new PartitionSet(partitions.sorted(ORDER).distinct().toArray(PartitionId[]::new));
    }

    public PartitionSet filter(Predicate<PartitionId> keep) {
        var kept = Arrays.stream(partitions).filter(keep).toArray(PartitionId[]::new);
        return kept.length == partitions.length ? this : new PartitionSet(kept);
    }

    /** The indexes by topic, both in order, as the protocol lists them. */
    public Map<Uuid, List<Integer>> byTopic() {
        var topics = new LinkedHashMap<Uuid, List<Integer>>();
        for (var partition : partitions) {
            topics.computeIfAbsent(partition.topicId(), id -> new ArrayList<>()).add(partition.index());
        }
        return topics;
    }

    @Override
    public boolean contains(@Nullable Object other) {
        return other instanceof PartitionId partition && Arrays.binarySearch(partitions, partition, ORDER) >= 0;
    }

    @Override
    public Iterator<PartitionId> iterator() {
        return Arrays.asList(partitions).iterator();
    }

    @Override
    public int size() {
        return partitions.length;
    }
}
