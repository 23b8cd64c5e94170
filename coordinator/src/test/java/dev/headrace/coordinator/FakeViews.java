package dev.headrace.coordinator;

import dev.headrace.coordinator.claimed.TagView;
import dev.headrace.coordinator.claimed.ViewStore;
import dev.headrace.protocol.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;

/** The views of one group. */
final class FakeViews implements ViewStore {
    final Map<Uuid, TagView> existing = new LinkedHashMap<>();

    /** While there is one, every change fails with it. */
    Refusal refusal;

    @Override
    public void checkSource(String topic) {}

    @Override
    public List<Uuid> of(String groupId) {
        return List.copyOf(existing.keySet());
    }

    @Override
    public CompletableFuture<?> create(String groupId, Map<String, TagView> views) {
        return change(() -> views.values().forEach(view -> existing.put(view.id(), view)));
    }

    @Override
    public CompletableFuture<?> delete(List<Uuid> viewIds) {
        return change(() -> viewIds.forEach(existing::remove));
    }

    private CompletableFuture<?> change(Runnable change) {
        return refusal != null
                ? CompletableFuture.failedFuture(refusal)
                : CompletableFuture.runAsync(change, Runnable::run);
    }
}
