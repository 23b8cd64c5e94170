package dev.headrace.server.api.admin;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.TopicAdmin;
import dev.headrace.cluster.controller.ViewAdmin;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.TopicGuards;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResult;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** DeleteTopics, by name or by id. A topic that the request names twice, in either way, is not deleted. */
final class DeleteTopicsHandler implements Handler<DeleteTopicsRequestData, DeleteTopicsResponseData> {
    private static final Api<DeleteTopicsRequestData> API = Api.of(
                    ApiKeys.DELETE_TOPICS, DeleteTopicsRequestData.class, 1, 6, Permission.onTopic(AclOperation.DELETE))
            .guardedBy(TopicGuards::delete)
            .auditedAs(TopicAdmin.DELETE, ViewAdmin.DELETE);

    private static final int FIRST_VERSION_WITH_DELETION_DISABLED = 3;
    private static final Outcome AMBIGUOUS =
            new Outcome(Errors.INVALID_REQUEST, "Give either a topic's name or its id");
    private static final Outcome REPEATED =
            new Outcome(Errors.INVALID_REQUEST, "The request names this topic more than once");

    /** A topic as the request gives it. */
    private record Target(@Nullable String name, Uuid id) {
        boolean isAmbiguous() {
            return (name == null) == Uuid.ZERO_UUID.equals(id);
        }

        DeletableTopicResult result(Outcome outcome) {
            return new DeletableTopicResult()
                    .setName(name)
                    .setTopicId(id)
                    .setErrorCode(outcome.error().code())
                    .setErrorMessage(outcome.message());
        }
    }

    private final Cluster cluster;
    private final TopicAdmin topics;
    private final Audit audit;

    DeleteTopicsHandler(Cluster cluster, TopicAdmin topics, Audit audit) {
        this.cluster = cluster;
        this.topics = topics;
        this.audit = audit;
    }

    @Override
    public Api<DeleteTopicsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<DeleteTopicsResponseData> handle(DeleteTopicsRequestData request, Call call) {
        List<Target> targets = new ArrayList<>();
        request.topicNames().forEach(name -> targets.add(new Target(name, Uuid.ZERO_UUID)));
        request.topics().forEach(topic -> targets.add(new Target(topic.name(), topic.topicId())));
        var reply = new DeleteTopicsResponseData();
        Auditor by = audit.as(call.actor(), false);
        Outcome allowed = topics.deletionAllowed();
        if (!allowed.isDone()) {
            Errors error =
                    call.version() < FIRST_VERSION_WITH_DELETION_DISABLED ? Errors.INVALID_REQUEST : allowed.error();
            targets.forEach(target -> reply.responses().add(target.result(new Outcome(error, allowed.message()))));
            recordRefusals(reply, by);
            return CompletableFuture.completedFuture(reply);
        }
        List<Target> found = resolve(targets, reply);
        recordRefusals(reply, by);
        return topics.delete(found.stream().map(Target::id).toList(), by).thenApply(outcomes -> {
            for (int i = 0; i < found.size(); i++) {
                reply.responses().add(found.get(i).result(outcomes.get(i)));
            }
            return reply;
        });
    }

    private static void recordRefusals(DeleteTopicsResponseData soFar, Auditor by) {
        for (DeletableTopicResult result : soFar.responses()) {
            String target = result.name() == null ? result.topicId().toString() : result.name();
            by.refused(
                    new Deed(TopicAdmin.DELETE, target, ""),
                    new Outcome(Errors.forCode(result.errorCode()), result.errorMessage()));
        }
    }

    /** The topics to delete, each with its name and id. The other targets are answered in the reply. */
    private List<Target> resolve(List<Target> targets, DeleteTopicsResponseData reply) {
        ClusterImage image = cluster.image();
        targets.stream()
                .filter(Target::isAmbiguous)
                .forEach(target -> reply.responses().add(target.result(AMBIGUOUS)));
        List<Target> clear =
                targets.stream().filter(target -> !target.isAmbiguous()).toList();
        Set<Target> repeated = RequestItems.repeated(clear, target -> target);
        List<Target> found = new ArrayList<>();
        for (Target target : new LinkedHashSet<>(clear)) {
            String name = target.name();
            Topic topic = name == null ? image.topicOrView(target.id()) : image.topicOrView(name);
            if (repeated.contains(target)) {
                reply.responses().add(target.result(REPEATED));
            } else if (topic == null) {
                reply.responses()
                        .add(target.result(
                                name == null ? Outcome.unknownTopic(target.id()) : Outcome.unknownTopic(name)));
            } else {
                found.add(new Target(topic.name(), topic.id()));
            }
        }
        Set<Target> namedBothWays = RequestItems.repeated(found, target -> target);
        for (Target target : found) {
            boolean otherWayRepeated = repeated.contains(new Target(null, target.id()))
                    || repeated.contains(new Target(target.name(), Uuid.ZERO_UUID));
            if (otherWayRepeated) {
                namedBothWays.add(target);
            }
        }
        namedBothWays.forEach(target -> reply.responses().add(target.result(REPEATED)));
        found.removeIf(namedBothWays::contains);
        // A long request takes several commands, and a source can go only once its views have.
        found.sort(Comparator.comparing(target -> image.views().find(target.id()) == null));
        return found;
    }
}
