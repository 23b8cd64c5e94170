package dev.headrace.server.api.admin;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.controller.TopicAdmin;
import dev.headrace.cluster.controller.TopicNames;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.AuthorizedOperations;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.ResourceType;

/**
 * Metadata. Where Kafka starts creating a missing topic and has the client ask again, this replies once the topic is
 * ready.
 */
final class MetadataHandler implements Handler<MetadataRequestData, MetadataResponseData> {
    private static final Api<MetadataRequestData> API = Api.of(
                    ApiKeys.METADATA, MetadataRequestData.class, 0, 13, Permission.onTopic(AclOperation.DESCRIBE))
            .checkedByHandler()
            .auditedAs(TopicAdmin.AUTO_CREATE);

    /** Versions 10 and 11 have the field, but Kafka never served it there. */
    private static final int FIRST_VERSION_WITH_IDS = 12;

    private static final int FIRST_VERSION_WITH_LISTENER_NOT_FOUND = 6;

    private final Cluster cluster;
    private final TopicAdmin topics;
    private final Audit audit;

    MetadataHandler(Cluster cluster, TopicAdmin topics, Audit audit) {
        this.cluster = cluster;
        this.topics = topics;
        this.audit = audit;
    }

    @Override
    public Api<MetadataRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<MetadataResponseData> handle(MetadataRequestData request, Call call) {
        List<MetadataRequestTopic> asked = request.topics();
        if (asked == null || (asked.isEmpty() && call.version() == 0)) {
            return CompletableFuture.completedFuture(reply(
                    request,
                    call,
                    (view, rights) -> view.image().topicsAndViews().stream()
                            .filter(topic -> rights.onTopic(AclOperation.DESCRIBE, topic.name()))
                            .map(topic -> describe(topic, view, call))
                            .toList()));
        }
        List<Uuid> ids = asked.stream()
                .map(MetadataRequestTopic::topicId)
                .filter(id -> !Uuid.ZERO_UUID.equals(id))
                .distinct()
                .toList();
        boolean invalid = ids.isEmpty()
                ? asked.stream().anyMatch(topic -> topic.name() == null)
                : call.version() < FIRST_VERSION_WITH_IDS;
        if (invalid) {
            return CompletableFuture.completedFuture(invalidRequest(asked));
        }
        if (!ids.isEmpty()) {
            // As in Kafka, a request that has ids is answered for those alone.
            return CompletableFuture.completedFuture(reply(
                    request,
                    call,
                    (view, rights) -> ids.stream()
                            .map(id -> describe(id, view, rights, call))
                            .toList()));
        }
        List<String> names =
                asked.stream().map(MetadataRequestTopic::name).distinct().toList();
        Set<String> mayNotCreate = new HashSet<>();
        return createMissing(names, request, call, mayNotCreate)
                .thenApply(unused -> reply(
                        request,
                        call,
                        (view, rights) -> names.stream()
                                .map(name -> rights.onTopic(AclOperation.DESCRIBE, name) && !mayNotCreate.contains(name)
                                        ? describe(name, view, call)
                                        : refused().setName(name))
                                .toList()));
    }

    /** A topic that cannot be created is reported as unknown, as in Kafka, unless the caller lacks the right. */
    private CompletableFuture<List<TopicAdmin.Creation>> createMissing(
            List<String> names, MetadataRequestData request, Call call, Set<String> mayNotCreate) {
        ClusterImage image = cluster.image();
        if (!request.allowAutoTopicCreation() || !image.settings().get(ClusterSettings.AUTO_CREATE_TOPICS_ENABLE)) {
            return CompletableFuture.completedFuture(List.of());
        }
        Rights rights = call.caller().rightsIn(image);
        List<String> missing = new ArrayList<>();
        for (String name : names) {
            if (image.topicOrView(name) != null || !rights.onTopic(AclOperation.DESCRIBE, name)) {
                continue;
            }
            if (rights.onTopicOrCluster(AclOperation.CREATE, name)) {
                missing.add(name);
            } else {
                mayNotCreate.add(name);
                audit.as(call.actor(), false)
                        .refused(
                                new Deed(TopicAdmin.AUTO_CREATE, name, ""),
                                rights.refusal(AclOperation.CREATE, ResourceType.TOPIC, name));
            }
        }
        return missing.isEmpty()
                ? CompletableFuture.completedFuture(List.of())
                : topics.createOnFirstUse(missing, audit.as(call.actor(), false));
    }

    private MetadataResponseData reply(
            MetadataRequestData request,
            Call call,
            BiFunction<ListenerView, Rights, List<MetadataResponseTopic>> described) {
        var view = new ListenerView(cluster.image(), call.caller().listener());
        var reply = new MetadataResponseData()
                .setClusterId(view.image().clusterId())
                .setControllerId(view.controllerFor(cluster.localNodeId()));
        view.forEachReachable((node, endpoint) -> reply.brokers()
                .add(new MetadataResponseBroker()
                        .setNodeId(node.id())
                        .setHost(endpoint.host())
                        .setPort(endpoint.port())
                        .setRack(node.rack())));
        Rights rights = call.caller().rightsIn(view.image());
        for (MetadataResponseTopic topic : described.apply(view, rights)) {
            if (request.includeTopicAuthorizedOperations()
                    && topic.name() != null
                    && topic.errorCode() != Errors.TOPIC_AUTHORIZATION_FAILED.code()) {
                topic.setTopicAuthorizedOperations(AuthorizedOperations.onTopic(rights, topic.name()));
            }
            reply.topics().add(topic);
        }
        if (request.includeClusterAuthorizedOperations()) {
            reply.setClusterAuthorizedOperations(AuthorizedOperations.onCluster(rights));
        }
        return reply;
    }

    private static MetadataResponseTopic describe(Uuid id, ListenerView view, Rights rights, Call call) {
        Topic topic = view.image().topicOrView(id);
        if (topic != null && !rights.onTopic(AclOperation.DESCRIBE, topic.name())) {
            return refused().setName(null).setTopicId(id);
        }
        return topic != null
                ? describe(topic, view, call)
                : new MetadataResponseTopic().setName(null).setTopicId(id).setErrorCode(Errors.UNKNOWN_TOPIC_ID.code());
    }

    private static MetadataResponseTopic describe(String name, ListenerView view, Call call) {
        Topic topic = view.image().topicOrView(name);
        if (topic != null) {
            return describe(topic, view, call);
        }
        Errors error = TopicNames.isValid(name) ? Errors.UNKNOWN_TOPIC_OR_PARTITION : Errors.INVALID_TOPIC_EXCEPTION;
        return new MetadataResponseTopic().setName(name).setErrorCode(error.code());
    }

    private static MetadataResponseTopic describe(Topic topic, ListenerView view, Call call) {
        var described = new MetadataResponseTopic()
                .setName(topic.name())
                .setTopicId(topic.id())
                .setIsInternal(topic.internal());
        for (int index = 0; index < topic.partitions().size(); index++) {
            PartitionState partition = topic.partitions().get(index);
            described
                    .partitions()
                    .add(new MetadataResponsePartition()
                            .setErrorCode(errorOf(partition, view, call).code())
                            .setPartitionIndex(index)
                            .setLeaderId(view.leaderOf(partition))
                            .setLeaderEpoch(partition.leaderEpoch())
                            .setReplicaNodes(partition.replicas())
                            .setIsrNodes(partition.inSync())
                            .setOfflineReplicas(view.offlineReplicasOf(partition)));
        }
        return described;
    }

    private static MetadataResponseTopic refused() {
        return new MetadataResponseTopic().setErrorCode(Errors.TOPIC_AUTHORIZATION_FAILED.code());
    }

    private static Errors errorOf(PartitionState partition, ListenerView view, Call call) {
        if (view.leaderOf(partition) != PartitionState.NO_LEADER) {
            return Errors.NONE;
        }
        return (partition.leader() != PartitionState.NO_LEADER
                        && call.version() >= FIRST_VERSION_WITH_LISTENER_NOT_FOUND)
                ? Errors.LISTENER_NOT_FOUND
                : Errors.LEADER_NOT_AVAILABLE;
    }

    private static MetadataResponseData invalidRequest(List<MetadataRequestTopic> asked) {
        var reply = new MetadataResponseData().setErrorCode(Errors.INVALID_REQUEST.code());
        for (MetadataRequestTopic topic : asked) {
            reply.topics()
                    .add(new MetadataResponseTopic()
                            .setName(Objects.requireNonNullElse(topic.name(), ""))
                            .setTopicId(topic.topicId())
                            .setErrorCode(Errors.INVALID_REQUEST.code()));
        }
        return reply;
    }
}
