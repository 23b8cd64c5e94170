package dev.headrace.cluster;

import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A topic and its partitions.
 *
 * @param internal written only by Headrace itself
 * @param elastic created without a replication factor, so it gains replicas as nodes join
 * @param everPageCache it has at some time acknowledged appends without syncing them, or been set to
 * @param overrides the settings given for this topic, as text; {@link ClusterImage#settingsOf} has those in force
 * @param partitions by index
 */
public record Topic(
        Uuid id,
        String name,
        boolean internal,
        boolean elastic,
        boolean everPageCache,
        Map<String, String> overrides,
        List<PartitionState> partitions) {

    /** The internal topic that holds groups and their offsets. It exists from the moment a cluster is formed. */
    public static final String OFFSETS = "__consumer_offsets";

    /** The internal topic that holds transactions. It is created when a client first looks for their coordinator. */
    public static final String TRANSACTIONS = "__transaction_state";

    public Topic {
        overrides = Collections.unmodifiableSortedMap(new TreeMap<>(overrides));
        partitions = List.copyOf(partitions);
    }

    /** The partition with this index, or null if there is none. */
    public @Nullable PartitionState partition(int index) {
        return index >= 0 && index < partitions.size() ? partitions.get(index) : null;
    }

    public PartitionId partitionId(int index) {
        return new PartitionId(id, index);
    }

    /** How many replicas its first partition should have. Only a manual reassignment makes partitions differ. */
    public int replicationFactor() {
        return partitions.get(0).assignment().wantedReplicas();
    }

    public Topic withOverrides(Map<String, String> next) {
        return new Topic(id, name, internal, elastic, everPageCache, next, partitions);
    }

    public Topic withPageCacheUsed() {
        return everPageCache ? this : new Topic(id, name, internal, elastic, true, overrides, partitions);
    }

    public Topic withPartitions(List<PartitionState> next) {
        return new Topic(id, name, internal, elastic, everPageCache, overrides, next);
    }

    /** Applies a change to each partition. If none changes, the topic keeps its identity. */
    public Topic mapPartitions(UnaryOperator<PartitionState> change) {
        List<PartitionState> next = new ArrayList<>(partitions.size());
        for (PartitionState partition : partitions) {
            next.add(change.apply(partition));
        }
        return next.equals(partitions) ? this : withPartitions(next);
    }
}
