package dev.headrace.server.api.admin;

import static java.util.Objects.requireNonNull;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.SettingEdit;
import dev.headrace.cluster.controller.TopicAdmin;
import dev.headrace.cluster.controller.TopicRequest;
import dev.headrace.cluster.controller.ViewAdmin;
import dev.headrace.cluster.settings.Setting;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.cluster.settings.TopicSettings;
import dev.headrace.cluster.settings.ViewSettings;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.TopicGuards;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicConfigs;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** CreateTopics, which also creates views. The reply waits until the topics are usable, whatever timeout the request gives. */
final class CreateTopicsHandler implements Handler<CreateTopicsRequestData, CreateTopicsResponseData> {
    private static final Api<CreateTopicsRequestData> API = Api.of(
                    ApiKeys.CREATE_TOPICS, CreateTopicsRequestData.class, 2, 7, Permission.onTopic(AclOperation.CREATE))
            .guardedBy(TopicGuards::create)
            .auditedAs(TopicAdmin.CREATE, ViewAdmin.CREATE);

    private static final Outcome REPEATED =
            new Outcome(Errors.INVALID_REQUEST, "The request names this topic more than once");

    private final Cluster cluster;
    private final TopicAdmin topics;
    private final ViewAdmin views;
    private final Audit audit;

    CreateTopicsHandler(Cluster cluster, TopicAdmin topics, ViewAdmin views, Audit audit) {
        this.cluster = cluster;
        this.topics = topics;
        this.views = views;
        this.audit = audit;
    }

    @Override
    public Api<CreateTopicsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<CreateTopicsResponseData> handle(CreateTopicsRequestData request, Call call) {
        Set<String> repeated = RequestItems.repeated(request.topics(), CreatableTopic::name);
        Map<Boolean, List<TopicRequest>> byViewness = request.topics().stream()
                .filter(topic -> !repeated.contains(topic.name()))
                .map(CreateTopicsHandler::toRequest)
                .collect(Collectors.partitioningBy(ViewAdmin::asksForView));
        List<TopicRequest> ofTopics = requireNonNull(byViewness.get(false));
        List<TopicRequest> ofViews = requireNonNull(byViewness.get(true));
        Auditor by = audit.as(call.actor(), request.validateOnly());
        var reply = new CreateTopicsResponseData();
        // Topics first, so that a source and its views can come in one request.
        return topics.create(ofTopics, by)
                .thenCompose(creations -> {
                    creations.forEach(creation -> reply.topics().add(toResult(creation)));
                    return views.create(ofViews, by);
                })
                .thenApply(creations -> {
                    creations.forEach(creation -> reply.topics().add(toResult(creation)));
                    for (String name : repeated) {
                        Outcome outcome = by.refused(new Deed(TopicAdmin.CREATE, name, ""), REPEATED);
                        reply.topics().add(result(name, outcome));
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
        Topic topic = creation.topic();
        return topic == null
                ? result(creation.name(), creation.outcome())
                : created(topic, cluster.image().settingsOf(topic), false);
    }

    private static CreatableTopicResult toResult(ViewAdmin.Creation creation) {
        View view = creation.view();
        ClusterImage image = creation.plannedOn();
        return view == null
                ? result(creation.name(), creation.outcome())
                : created(view.over(image.sourceOf(view)), ViewSettings.of(view, image), true);
    }

    private static CreatableTopicResult result(String name, Outcome outcome) {
        return new CreatableTopicResult()
                .setName(name)
                .setErrorCode(outcome.error().code())
                .setErrorMessage(outcome.message());
    }

    private static CreatableTopicResult created(Topic topic, Settings settings, boolean isView) {
        CreatableTopicResult result = result(topic.name(), Outcome.DONE);
        for (Setting<?> setting : (isView ? ViewSettings.CATALOGUE : TopicSettings.CATALOGUE).all()) {
            result.configs()
                    .add(new CreatableTopicConfigs()
                            .setName(setting.name())
                            .setValue(settings.text(setting))
                            .setReadOnly(isView)
                            .setConfigSource(ConfigCodes.of(settings.source(setting))));
        }
        return result.setTopicId(topic.id())
                .setNumPartitions(topic.partitions().size())
                .setReplicationFactor((short) topic.replicationFactor());
    }
}
