package dev.headrace.server.api.admin;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.TopicAdmin;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.TopicGuards;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsAssignment;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.CreatePartitionsResponseData.CreatePartitionsTopicResult;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** CreatePartitions. The reply waits until the partitions are usable. */
final class CreatePartitionsHandler implements Handler<CreatePartitionsRequestData, CreatePartitionsResponseData> {
    private static final Api<CreatePartitionsRequestData> API = Api.of(
                    ApiKeys.CREATE_PARTITIONS,
                    CreatePartitionsRequestData.class,
                    0,
                    3,
                    Permission.onTopic(AclOperation.ALTER))
            .guardedBy(TopicGuards::grow)
            .auditedAs(TopicAdmin.GROW);

    private static final Outcome REPEATED =
            new Outcome(Errors.INVALID_REQUEST, "The request names this topic more than once");

    private final TopicAdmin topics;
    private final Audit audit;

    CreatePartitionsHandler(TopicAdmin topics, Audit audit) {
        this.topics = topics;
        this.audit = audit;
    }

    @Override
    public Api<CreatePartitionsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<CreatePartitionsResponseData> handle(CreatePartitionsRequestData request, Call call) {
        Auditor by = audit.as(call.actor(), request.validateOnly());
        Set<String> repeated = RequestItems.repeated(request.topics(), CreatePartitionsTopic::name);
        repeated.forEach(name -> by.refused(new Deed(TopicAdmin.GROW, name, ""), REPEATED));
        List<CreatePartitionsTopic> single = request.topics().stream()
                .filter(topic -> !repeated.contains(topic.name()))
                .toList();
        return RequestItems.each(single, topic -> grow(topic, by)).thenApply(results -> {
            var reply = new CreatePartitionsResponseData();
            repeated.forEach(name -> reply.results().add(result(name, REPEATED)));
            reply.results().addAll(results);
            return reply;
        });
    }

    private CompletableFuture<CreatePartitionsTopicResult> grow(CreatePartitionsTopic topic, Auditor by) {
        List<List<Integer>> assigned = topic.assignments() == null
                ? null
                : topic.assignments().stream()
                        .map(CreatePartitionsAssignment::brokerIds)
                        .toList();
        return topics.grow(topic.name(), topic.count(), assigned, by)
                .thenApply(outcome -> result(topic.name(), outcome));
    }

    private static CreatePartitionsTopicResult result(String name, Outcome outcome) {
        return new CreatePartitionsTopicResult()
                .setName(name)
                .setErrorCode(outcome.error().code())
                .setErrorMessage(outcome.message());
    }
}
