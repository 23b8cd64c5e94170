package dev.headrace.server.api.admin;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.SettingEdit;
import dev.headrace.cluster.controller.TopicAdmin;
import dev.headrace.cluster.controller.TopicRequest;
import dev.headrace.cluster.settings.Setting;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.cluster.settings.TopicSettings;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicConfigs;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** CreateTopics. The reply waits until the topics are usable, whatever timeout the request gives. */
final class CreateTopicsHandler implements Handler<CreateTopicsRequestData, CreateTopicsResponseData> {
    private static final Api<CreateTopicsRequestData> API = Api.of(
                    ApiKeys.CREATE_TOPICS, CreateTopicsRequestData.class, 2, 7, Permission.onTopic(AclOperation.CREATE))
            .auditedAs(TopicAdmin.CREATE);

    private static final Outcome REPEATED =
            new Outcome(Errors.INVALID_REQUEST, "The request names this topic more than once");

    private final Cluster cluster;
    private final TopicAdmin topics;
    private final Audit audit;

    CreateTopicsHandler(Cluster cluster, TopicAdmin topics, Audit audit) {
        this.cluster = cluster;
        this.topics = topics;
        this.audit = audit;
    }

    @Override
    public Api<CreateTopicsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<CreateTopicsResponseData> handle(CreateTopicsRequestData request, Call call) {
        Set<String> repeated = RequestItems.repeated(request.topics(), CreatableTopic::name);
        List<TopicRequest> requests = request.topics().stream()
                .filter(topic -> !repeated.contains(topic.name()))
                .map(CreateTopicsHandler::toRequest)
                .toList();
        Auditor by = audit.as(call.actor(), request.validateOnly());
        return topics.create(requests, by).thenApply(creations -> {
            var reply = new CreateTopicsResponseData();
            creations.forEach(creation -> reply.topics().add(toResult(creation)));
            for (String name : repeated) {
                Outcome outcome = by.refused(new Deed(TopicAdmin.CREATE, name, ""), REPEATED);
                reply.topics().add(toResult(new TopicAdmin.Creation(name, outcome, null)));
            }
            return reply;
        });
    }

    private static TopicRequest toRequest(CreatableTopic topic) {
        List<TopicRequest.Assignment> assignments = topic.assignments().stream()
                .map(assignment -> new TopicRequest.Assignment(assignment.partitionIndex(), assignment.brokerIds()))
                .toList();
        List<SettingEdit> settings = topic.configs().stream()
                .map(config -> SettingEdit.set(config.name(), config.value()))
                .toList();
        return new TopicRequest(topic.name(), topic.numPartitions(), topic.replicationFactor(), assignments, settings);
    }

    private CreatableTopicResult toResult(TopicAdmin.Creation creation) {
        var result = new CreatableTopicResult()
                .setName(creation.name())
                .setErrorCode(creation.outcome().error().code())
                .setErrorMessage(creation.outcome().message());
        Topic topic = creation.topic();
        if (topic == null) {
            return result;
        }
        Settings settings = cluster.image().settingsOf(topic);
        for (Setting<?> setting : TopicSettings.CATALOGUE.all()) {
            result.configs()
                    .add(new CreatableTopicConfigs()
                            .setName(setting.name())
                            .setValue(settings.text(setting))
                            .setConfigSource(ConfigCodes.of(settings.source(setting))));
        }
        return result.setTopicId(topic.id())
                .setNumPartitions(topic.partitions().size())
                .setReplicationFactor((short) topic.replicationFactor());
    }
}
