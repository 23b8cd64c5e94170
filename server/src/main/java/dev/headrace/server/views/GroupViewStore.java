package dev.headrace.server.views;

import dev.headrace.cluster.Actor;
import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.View;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.ViewAdmin;
import dev.headrace.coordinator.claimed.TagView;
import dev.headrace.coordinator.claimed.ViewStore;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;

/** Creates and deletes the views of claimed groups, in the cluster's own name. */
public record GroupViewStore(Cluster cluster, Audit audit) implements ViewStore {
    @Override
    public void checkSource(String topic) {
        ViewAdmin.source(topic, cluster.image());
    }

    @Override
    public List<Uuid> of(String groupId) {
        return cluster.image().views().ofGroup(groupId).stream().map(View::id).toList();
    }

    @Override
    public CompletableFuture<?> create(String groupId, Map<String, TagView> views) {
        ClusterImage image = cluster.image();
        List<View> missing = views.entrySet().stream()
                .filter(each -> image.views().find(each.getValue().id()) == null)
                .map(each -> ViewAdmin.planForGroup(
                        groupId,
                        each.getValue().id(),
                        each.getKey(),
                        each.getValue().tags(),
                        image))
                .toList();
        return allDone(ViewAdmin.createForGroup(missing, audit.as(Actor.SYSTEM, false)));
    }

    @Override
    public CompletableFuture<?> delete(List<Uuid> viewIds) {
        ClusterImage image = cluster.image();
        List<View> left = viewIds.stream()
                .map(id -> image.views().find(id))
                .filter(Objects::nonNull)
                .toList();
        return allDone(ViewAdmin.deleteForGroup(left, audit.as(Actor.SYSTEM, false)));
    }

    private static CompletableFuture<?> allDone(CompletableFuture<List<Outcome>> change) {
        return change.thenAccept(outcomes -> outcomes.forEach(Outcome::require));
    }
}
