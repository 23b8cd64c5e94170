package dev.headrace.server.api.admin;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.ListPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData.OngoingPartitionReassignment;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData.OngoingTopicReassignment;
import org.apache.kafka.common.protocol.ApiKeys;

/** ListPartitionReassignments: the moves under way, the balancer's among them. What does not exist is left out. */
final class ListPartitionReassignmentsHandler
        implements Handler<ListPartitionReassignmentsRequestData, ListPartitionReassignmentsResponseData> {
    private static final Api<ListPartitionReassignmentsRequestData> API = Api.of(
            ApiKeys.LIST_PARTITION_REASSIGNMENTS,
            ListPartitionReassignmentsRequestData.class,
            0,
            0,
            Permission.onCluster(AclOperation.DESCRIBE));

    private final Cluster cluster;

    ListPartitionReassignmentsHandler(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Api<ListPartitionReassignmentsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<ListPartitionReassignmentsResponseData> handle(
            ListPartitionReassignmentsRequestData request, Call call) {
        ClusterImage image = cluster.image();
        var reply = new ListPartitionReassignmentsResponseData().setErrorMessage(null);
        if (request.topics() == null) {
            image.topics()
                    .forEach(topic ->
                            add(topic, IntStream.range(0, topic.partitions().size()), reply));
        } else {
            for (var named : request.topics()) {
                Topic topic = image.topic(named.name());
                if (topic != null) {
                    add(topic, named.partitionIndexes().stream().mapToInt(Integer::intValue), reply);
                }
            }
        }
        return CompletableFuture.completedFuture(reply);
    }

    private static void add(Topic topic, IntStream indexes, ListPartitionReassignmentsResponseData reply) {
        var entry = new OngoingTopicReassignment().setName(topic.name());
        indexes.forEach(index -> {
            PartitionState state = topic.partition(index);
            if (state != null && state.assignment().isMoving()) {
                entry.partitions().add(describe(state).setPartitionIndex(index));
            }
        });
        if (!entry.partitions().isEmpty()) {
            reply.topics().add(entry);
        }
    }

    /** Kafka's tools take the target to be the replicas less those being removed, so it comes first, in its order. */
    private static OngoingPartitionReassignment describe(PartitionState state) {
        List<Integer> target = state.assignment().target();
        List<Integer> removing = state.replicas().stream()
                .filter(nodeId -> !target.contains(nodeId))
                .toList();
        return new OngoingPartitionReassignment()
                .setReplicas(Stream.concat(target.stream(), removing.stream()).toList())
                .setAddingReplicas(state.assignment().adding().stream()
                        .filter(target::contains)
                        .toList())
                .setRemovingReplicas(removing);
    }
}
