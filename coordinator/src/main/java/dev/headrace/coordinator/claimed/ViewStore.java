package dev.headrace.coordinator.claimed;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;

/** The views of groups, as the cluster's metadata has them. Any thread may call, and nothing blocks. */
public interface ViewStore {
    /** Throws a refusal if the topic cannot have views. */
    void checkSource(String topic);

    /** The ids of the group's views that exist now. */
    List<Uuid> of(String groupId);

    /** Creates those that do not exist. The keys name their sources. */
    CompletableFuture<?> create(String groupId, Map<String, TagView> views);

    CompletableFuture<?> delete(List<Uuid> viewIds);
}
