package dev.headrace.coordinator.assign;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.Uuid;

/**
 * A topic as an assignor sees it.
 *
 * @param replicaRacks for each partition, the racks of its replicas. Dead and lagging replicas count too, or each
 *     restart of a node would move partitions between members
 */
public record AssignableTopic(Uuid id, List<Set<String>> replicaRacks) {
    public static AssignableTopic withoutRacks(Uuid id, int partitionCount) {
        return new AssignableTopic(id, Collections.nCopies(partitionCount, Set.of()));
    }

    public int partitionCount() {
        return replicaRacks.size();
    }
}
