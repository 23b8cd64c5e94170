package dev.headrace.server.api.admin;

import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.Reassignments;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData.ReassignablePartitionResponse;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData.ReassignableTopicResponse;
import org.apache.kafka.common.protocol.ApiKeys;

/** AlterPartitionReassignments. It replies once the moves have begun. */
final class AlterPartitionReassignmentsHandler
        implements Handler<AlterPartitionReassignmentsRequestData, AlterPartitionReassignmentsResponseData> {
    private static final Api<AlterPartitionReassignmentsRequestData> API = Api.of(
                    ApiKeys.ALTER_PARTITION_REASSIGNMENTS,
                    AlterPartitionReassignmentsRequestData.class,
                    0,
                    1,
                    Permission.onCluster(AclOperation.ALTER))
            .auditedAs(Reassignments.REASSIGN, Reassignments.CANCEL);

    private final Audit audit;

    AlterPartitionReassignmentsHandler(Audit audit) {
        this.audit = audit;
    }

    @Override
    public Api<AlterPartitionReassignmentsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<AlterPartitionReassignmentsResponseData> handle(
            AlterPartitionReassignmentsRequestData request, Call call) {
        List<Reassignments.Request> asked = request.topics().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .map(partition -> new Reassignments.Request(
                                topic.name(), partition.partitionIndex(), partition.replicas())))
                .toList();
        return Reassignments.alter(asked, request.allowReplicationFactorChange(), audit.as(call.actor(), false))
                .thenApply(outcomes -> reply(request, outcomes.iterator()));
    }

    private static AlterPartitionReassignmentsResponseData reply(
            AlterPartitionReassignmentsRequestData request, Iterator<Outcome> outcomes) {
        var reply = new AlterPartitionReassignmentsResponseData()
                .setErrorMessage(null)
                .setAllowReplicationFactorChange(request.allowReplicationFactorChange());
        for (var topic : request.topics()) {
            var result = new ReassignableTopicResponse().setName(topic.name());
            for (var partition : topic.partitions()) {
                Outcome outcome = outcomes.next();
                result.partitions()
                        .add(new ReassignablePartitionResponse()
                                .setPartitionIndex(partition.partitionIndex())
                                .setErrorCode(outcome.error().code())
                                .setErrorMessage(outcome.message()));
            }
            reply.responses().add(result);
        }
        return reply;
    }
}
