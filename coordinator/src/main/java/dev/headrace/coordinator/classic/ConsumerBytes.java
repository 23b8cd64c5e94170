package dev.headrace.coordinator.classic;

import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.protocol.PartitionId;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.utils.Bytes;

/** Reads what members of the protocol type {@code consumer} tell one another. Clients may send anything. */
public final class ConsumerBytes {
    public static final String PROTOCOL_TYPE = "consumer";

    private ConsumerBytes() {}

    public static Optional<ConsumerProtocolSubscription> subscription(Bytes metadata) {
        return subscription(metadata, ConsumerProtocolSubscription.HIGHEST_SUPPORTED_VERSION);
    }

    /** As far as the given version goes. Each version begins with the fields of those before it. */
    public static Optional<ConsumerProtocolSubscription> subscription(Bytes metadata, short highestVersion) {
        return read(
                metadata,
                (in, version) -> new ConsumerProtocolSubscription(in, (short) Math.min(version, highestVersion)));
    }

    public static Optional<ConsumerProtocolAssignment> assignment(Bytes assignment) {
        return read(assignment, (in, version) -> new ConsumerProtocolAssignment(in, (short) 0));
    }

    /** Without the partitions that do not exist. */
    public static Set<PartitionId> partitionsOf(ConsumerProtocolAssignment assignment, ClusterView cluster) {
        var partitions = new HashSet<PartitionId>();
        assignment
                .assignedPartitions()
                .forEach(topic -> partitions.addAll(existing(topic.topic(), topic.partitions(), cluster)));
        return partitions;
    }

    /** Without the partitions that do not exist. */
    public static Set<PartitionId> ownedIn(ConsumerProtocolSubscription subscription, ClusterView cluster) {
        var partitions = new HashSet<PartitionId>();
        subscription
                .ownedPartitions()
                .forEach(topic -> partitions.addAll(existing(topic.topic(), topic.partitions(), cluster)));
        return partitions;
    }

    private static List<PartitionId> existing(String name, List<Integer> indexes, ClusterView cluster) {
        KnownTopic topic = cluster.topic(name);
        return topic == null
                ? List.of()
                : indexes.stream()
                        .filter(topic::has)
                        .map(index -> new PartitionId(topic.id(), index))
                        .toList();
    }

    private static <T> Optional<T> read(Bytes bytes, BiFunction<ByteBufferAccessor, Short, T> fields) {
        try {
            ByteBuffer buffer = ByteBuffer.wrap(bytes.get());
            short version = buffer.getShort();
            return version < 0 ? Optional.empty() : Optional.of(fields.apply(new ByteBufferAccessor(buffer), version));
        } catch (RuntimeException somethingElse) {
            return Optional.empty();
        }
    }
}
