package dev.headrace.coordinator.group;

import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** What groups need to know of the cluster, as it is at each call. Any thread may ask. */
public interface ClusterView {
    GroupSettings settings();

    @Nullable
    KnownTopic topic(String name);

    @Nullable
    KnownTopic topic(Uuid id);

    /** Whether the topic is known to be gone. One that is merely absent may be in metadata that has yet to arrive. */
    boolean wasDeleted(Uuid id);

    /** A topic that exists. */
    record KnownTopic(Uuid id, String name, int partitionCount) {
        public boolean has(int partition) {
            return partition >= 0 && partition < partitionCount;
        }
    }
}
