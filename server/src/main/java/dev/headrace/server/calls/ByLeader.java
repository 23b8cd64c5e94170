package dev.headrace.server.calls;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.PartitionState;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Divides a question about many partitions among the nodes that lead them. */
public final class ByLeader {
    private ByLeader() {}

    /**
     * Asks each leader once, and completes when all those calls have. An item of a view goes to its source's leader, and
     * one without a leader to nobody.
     */
    public static <T> CompletableFuture<Void> ask(
            ClusterImage image,
            Collection<T> items,
            Function<T, PartitionId> partitionOf,
            BiFunction<ClusterNode, List<T>, CompletableFuture<?>> call) {
        Map<ClusterNode, List<T>> byLeader = new HashMap<>();
        for (T item : items) {
            PartitionState state = image.partition(image.storedIn(partitionOf.apply(item)));
            ClusterNode leader = state == null ? null : image.node(state.leader());
            if (leader != null) {
                byLeader.computeIfAbsent(leader, node -> new ArrayList<>()).add(item);
            }
        }
        return CompletableFuture.allOf(byLeader.entrySet().stream()
                .map(led -> call.apply(led.getKey(), led.getValue()))
                .toArray(CompletableFuture<?>[]::new));
    }
}
