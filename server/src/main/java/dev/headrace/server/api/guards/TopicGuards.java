package dev.headrace.server.api.guards;

import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.ViewAdmin;
import dev.headrace.cluster.settings.ViewSettings;
import dev.headrace.protocol.Refusal;
import dev.headrace.server.api.Check;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.CreatePartitionsResponseData.CreatePartitionsTopicResult;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResult;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** For the APIs that create, grow and delete topics and views. */
public final class TopicGuards {
    private TopicGuards() {}

    /** The reply tells a new topic's settings only to a caller that could ask for them. */
    public static CompletableFuture<CreateTopicsResponseData> create(
            CreateTopicsRequestData request, Check<CreateTopicsRequestData, CreateTopicsResponseData> check) {
        Map<String, Refusal> refused = new LinkedHashMap<>();
        for (CreatableTopic topic : request.topics()) {
            Refusal refusal = refusalToCreate(topic, check);
            if (refusal != null) {
                refused.put(topic.name(), refusal);
            }
        }
        Items.takeRefused(request.topics(), topic -> !refused.containsKey(topic.name()));
        return check.proceed(request, reply -> {
            for (CreatableTopicResult created : reply.topics()) {
                if (created.errorCode() == Errors.NONE.code()
                        && !check.rights().onTopic(DESCRIBE_CONFIGS, created.name())) {
                    created.setConfigs(List.of())
                            .setNumPartitions(-1)
                            .setReplicationFactor((short) -1)
                            .setTopicConfigErrorCode(Errors.TOPIC_AUTHORIZATION_FAILED.code());
                }
            }
            refused.forEach((name, refusal) -> reply.topics()
                    .add(new CreatableTopicResult()
                            .setName(name)
                            .setErrorCode(refusal.error().code())
                            .setErrorMessage(refusal.getMessage())));
        });
    }

    private static @Nullable Refusal refusalToCreate(CreatableTopic topic, Check<?, ?> check) {
        List<String> sources = topic.configs().stream()
                .filter(config -> config.name().equals(ViewSettings.SOURCE.name()))
                .map(config -> Objects.requireNonNullElse(config.value(), ""))
                .toList();
        Refusal refusal = check.rights().refusalToCreate(topic.name(), sources);
        if (refusal == null) {
            return null;
        }
        return sources.isEmpty()
                ? check.audited(topic.name(), refusal)
                : check.audited(new Deed(ViewAdmin.CREATE, topic.name(), ""), refusal);
    }

    public static CompletableFuture<CreatePartitionsResponseData> grow(
            CreatePartitionsRequestData request,
            Check<CreatePartitionsRequestData, CreatePartitionsResponseData> check) {
        List<CreatePartitionsTopicResult> refused =
                Items.takeRefused(request.topics(), topic -> check.allows(topic.name())).stream()
                        .map(CreatePartitionsTopic::name)
                        .distinct()
                        .map(name -> new CreatePartitionsTopicResult()
                                .setName(name)
                                .setErrorCode(Errors.TOPIC_AUTHORIZATION_FAILED.code())
                                .setErrorMessage(check.audited(name).getMessage()))
                        .toList();
        return check.proceed(request, reply -> reply.results().addAll(refused));
    }

    /** A caller that may describe a missing topic is told that it is missing. */
    public static CompletableFuture<DeleteTopicsResponseData> delete(
            DeleteTopicsRequestData request, Check<DeleteTopicsRequestData, DeleteTopicsResponseData> check) {
        List<DeletableTopicResult> refused = new ArrayList<>();
        Items.takeRefused(request.topicNames(), name -> mayDelete(name, Uuid.ZERO_UUID, check, refused));
        Items.takeRefused(request.topics(), topic -> mayDelete(topic.name(), topic.topicId(), check, refused));
        return check.proceed(request, reply -> reply.responses().addAll(refused));
    }

    /** What is answered here does not reach the handler, in whose later image a missing topic might exist. */
    private static boolean mayDelete(
            @Nullable String name, Uuid id, Check<?, ?> check, List<DeletableTopicResult> refused) {
        if ((name == null) == Uuid.ZERO_UUID.equals(id)) {
            // The handler refuses it for being ambiguous.
            return true;
        }
        Rights rights = check.rights();
        Topic topic =
                name == null ? check.image().topicOrView(id) : check.image().topicOrView(name);
        String known = topic == null ? name : topic.name();
        if (rights.onCluster(check.operation()) || (known != null && check.allows(known))) {
            return true;
        }
        var result = new DeletableTopicResult().setName(name).setTopicId(id);
        Outcome outcome;
        if (known == null) {
            outcome = Outcome.unknownTopic(id);
        } else if (!rights.onTopic(DESCRIBE, known)) {
            Refusal told = name == null ? rights.refusalWithoutName(check.operation()) : check.refusal(name);
            outcome = Outcome.of(check.audited(known, told));
        } else {
            result.setName(known);
            outcome = topic == null ? Outcome.unknownTopic(known) : Outcome.of(check.audited(known));
        }
        refused.add(result.setErrorCode(outcome.error().code()).setErrorMessage(outcome.message()));
        return false;
    }
}
