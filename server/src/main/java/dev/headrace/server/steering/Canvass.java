package dev.headrace.server.steering;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.format.Decoder;
import dev.headrace.cluster.format.Encoder;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.steer.Held;
import dev.headrace.server.calls.CallFormat;
import dev.headrace.server.calls.Procedure;
import dev.headrace.server.groups.Coordinators.Here;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/** Puts a question to every coordinator in the cluster, and answers those of other nodes. Any thread may call it. */
final class Canvass {
    /** A group that exists. */
    record Listed(String groupId, String kind, String state) {
        static Listed of(String groupId, Group group) {
            return new Listed(groupId, group.kind().label(), group.listing().groupState());
        }
    }

    /** @param complete false if some coordinator did not answer */
    record Answers<T>(List<T> items, boolean complete) {}

    @FunctionalInterface
    private interface Items<T> {
        Set<T> of(GroupHost host, String groupId, Group group);
    }

    private final Here here;
    private final Executor worker;

    Canvass(Here here, Executor worker) {
        this.here = here;
        this.worker = worker;
        here.calls().serve(Procedure.LIST_GROUPS, question -> answer(Procedure.LIST_GROUPS, question));
        here.calls().serve(Procedure.LIST_HOLDERS, question -> answer(Procedure.LIST_HOLDERS, question));
    }

    /** Those that hold partitions of one of these topics, or have offsets in one. With no topics, all. */
    CompletableFuture<Answers<Listed>> groups(Set<Uuid> topicIds) {
        return ask(
                Procedure.LIST_GROUPS,
                CallFormat.GENERAL.encoder().list(topicIds, Encoder::uuid).finish(),
                in -> new Listed(in.string(), in.string(), in.string()));
    }

    /** What all groups hold of these topics. */
    CompletableFuture<Answers<Held>> held(Set<Uuid> topicIds) {
        return ask(
                Procedure.LIST_HOLDERS,
                CallFormat.GENERAL.encoder().list(topicIds, Encoder::uuid).finish(),
                Wire::readHeld);
    }

    private CompletableFuture<byte[]> answer(Procedure procedure, byte[] question) {
        Set<Uuid> topicIds = Set.copyOf(CallFormat.GENERAL.decode(question, in -> in.list(Decoder::uuid)));
        if (procedure == Procedure.LIST_GROUPS) {
            return gather(
                    (host, groupId, group) -> topicIds.isEmpty() || reads(host, groupId, group, topicIds)
                            ? Set.of(Listed.of(groupId, group))
                            : Set.of(),
                    (out, group) ->
                            out.string(group.groupId()).string(group.kind()).string(group.state()));
        }
        return gather((host, groupId, group) -> Held.by(groupId, group, topicIds::contains), Wire::writeHeld);
    }

    private static boolean reads(GroupHost host, String groupId, Group group, Set<Uuid> topicIds) {
        return Stream.concat(host.offsetsOf(groupId).keySet().stream(), group.holders().keySet().stream())
                .anyMatch(partition -> topicIds.contains(partition.topicId()));
    }

    /** A partition that is being loaded is no failure of the call, so the answer says whether it is whole. */
    private <T> CompletableFuture<byte[]> gather(Items<T> itemsOf, BiConsumer<Encoder, T> writer) {
        List<PartitionState> partitions = offsetsPartitions(here.cluster().image());
        var parts = new ArrayList<CompletableFuture<Answers<T>>>();
        for (int index = 0; index < partitions.size(); index++) {
            if (partitions.get(index).leader() == here.cluster().localNodeId()) {
                parts.add(here.groups().callPartition(index, host -> {
                    var items = new ArrayList<T>();
                    host.forEachGroup((groupId, group) -> items.addAll(itemsOf.of(host, groupId, group)));
                    return new Answers<>(items, true);
                }));
            }
        }
        return merge(parts)
                .thenApply(all -> CallFormat.GENERAL
                        .encoder()
                        .list(all.items(), writer)
                        .bool(all.complete())
                        .finish());
    }

    private <T> CompletableFuture<Answers<T>> ask(Procedure procedure, byte[] question, Decoder.Reader<T> item) {
        ClusterImage image = here.cluster().image();
        return merge(offsetsPartitions(image).stream()
                .map(PartitionState::leader)
                .distinct()
                .map(nodeId -> Optional.ofNullable(image.node(nodeId))
                        .map(node -> call(node, procedure, question)
                                .thenApplyAsync(
                                        bytes -> CallFormat.GENERAL.decode(
                                                bytes, in -> new Answers<>(in.list(item), in.bool())),
                                        worker))
                        .orElseGet(() -> CompletableFuture.completedFuture(new Answers<>(List.of(), false))))
                .toList());
    }

    private CompletableFuture<byte[]> call(ClusterNode node, Procedure procedure, byte[] question) {
        return node.id() == here.cluster().localNodeId()
                ? answer(procedure, question)
                : here.calls().call(node, procedure, question);
    }

    private <T> CompletableFuture<Answers<T>> merge(List<CompletableFuture<Answers<T>>> parts) {
        return CompletableFuture.allOf(parts.toArray(CompletableFuture<?>[]::new))
                .handleAsync(
                        (done, failure) -> {
                            List<Answers<T>> answered = parts.stream()
                                    .filter(part -> !part.isCompletedExceptionally())
                                    .map(CompletableFuture::join)
                                    .toList();
                            return new Answers<>(
                                    answered.stream()
                                            .flatMap(part -> part.items().stream())
                                            .toList(),
                                    failure == null && answered.stream().allMatch(Answers::complete));
                        },
                        worker);
    }

    private static List<PartitionState> offsetsPartitions(ClusterImage image) {
        return Objects.requireNonNull(image.topic(Topic.OFFSETS), "a formed cluster has it")
                .partitions();
    }
}
