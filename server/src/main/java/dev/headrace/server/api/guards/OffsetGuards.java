package dev.headrace.server.api.guards;

import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import dev.headrace.cluster.Topic;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.server.api.Check;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestTopic;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponsePartition;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponseTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopic;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopics;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestTopic;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.OffsetCommitRequest;
import org.apache.kafka.common.requests.OffsetCommitResponse;
import org.apache.kafka.common.requests.OffsetFetchRequest;
import org.apache.kafka.common.requests.OffsetFetchResponse;
import org.apache.kafka.common.requests.TxnOffsetCommitRequest;
import org.apache.kafka.common.requests.TxnOffsetCommitResponse;
import org.apache.kafka.common.resource.ResourceType;

/** For the APIs of committed offsets, which need a right on the group and one on each topic. */
public final class OffsetGuards {
    private static final short FIRST_FETCH_WITH_GROUPS = 8;

    private OffsetGuards() {}

    /** Why a topic, as a request names it, is refused; or {@link Errors#NONE}. */
    private static Errors judge(String name, Uuid id, boolean byId, AclOperation operation, Check<?, ?> check) {
        Topic topic = byId ? check.image().topicOrView(id) : null;
        if (byId && topic == null) {
            // The handler must not see it, since its image may be newer. One that was deleted cannot come back.
            return check.image().wasDeleted(id) ? Errors.NONE : Errors.UNKNOWN_TOPIC_ID;
        }
        return check.rights().onTopic(operation, topic == null ? name : topic.name())
                ? Errors.NONE
                : Errors.TOPIC_AUTHORIZATION_FAILED;
    }

    public static CompletableFuture<OffsetCommitResponseData> commit(
            OffsetCommitRequestData request, Check<OffsetCommitRequestData, OffsetCommitResponseData> check) {
        if (!check.allows(request.groupId())) {
            return check.refuse(request, check.refusal(request.groupId()));
        }
        boolean byId = OffsetCommitResponse.useTopicIds(check.version());
        Function<OffsetCommitRequestTopic, Errors> verdict =
                topic -> judge(topic.name(), topic.topicId(), byId, READ, check);
        var refused = Items.takeRefused(request.topics(), topic -> verdict.apply(topic) == Errors.NONE);
        return check.proceed(
                request,
                reply -> reply.setTopics(Items.joined(
                        reply.topics(),
                        refused.stream()
                                .flatMap(topic -> OffsetCommitRequest.getErrorResponse(
                                        new OffsetCommitRequestData().setTopics(List.of(topic)), verdict.apply(topic))
                                        .topics()
                                        .stream()))));
    }

    public static CompletableFuture<TxnOffsetCommitResponseData> commitInTransaction(
            TxnOffsetCommitRequestData request, Check<TxnOffsetCommitRequestData, TxnOffsetCommitResponseData> check) {
        Rights rights = check.rights();
        if (!rights.allows(WRITE, ResourceType.TRANSACTIONAL_ID, request.transactionalId())) {
            return check.refuse(
                    request, rights.refusal(WRITE, ResourceType.TRANSACTIONAL_ID, request.transactionalId()));
        }
        if (!check.allows(request.groupId())) {
            return check.refuse(request, check.refusal(request.groupId()));
        }
        boolean byId = TxnOffsetCommitResponse.useTopicIds(check.version());
        Function<TxnOffsetCommitRequestTopic, Errors> verdict =
                topic -> judge(topic.name(), topic.topicId(), byId, READ, check);
        var refused = Items.takeRefused(request.topics(), topic -> verdict.apply(topic) == Errors.NONE);
        return check.proceed(
                request,
                reply -> reply.setTopics(Items.joined(
                        reply.topics(),
                        refused.stream()
                                .flatMap(topic -> TxnOffsetCommitRequest.getErrorResponse(
                                        new TxnOffsetCommitRequestData().setTopics(List.of(topic)),
                                        verdict.apply(topic))
                                        .topics()
                                        .stream()))));
    }

    public static CompletableFuture<OffsetDeleteResponseData> delete(
            OffsetDeleteRequestData request, Check<OffsetDeleteRequestData, OffsetDeleteResponseData> check) {
        if (!check.allows(request.groupId())) {
            return check.refuse(request, check.audited(request.groupId()));
        }
        var refused =
                Items.takeRefused(request.topics(), topic -> check.rights().onTopic(READ, topic.name()));
        refused.forEach(topic ->
                check.audited(request.groupId(), check.rights().refusal(READ, ResourceType.TOPIC, topic.name())));
        return check.proceed(request, reply -> {
            if (reply.errorCode() == Errors.NONE.code()) {
                refused.forEach(topic -> reply.topics().add(refusedDeletion(topic)));
            }
        });
    }

    private static OffsetDeleteResponseTopic refusedDeletion(OffsetDeleteRequestTopic topic) {
        var answer = new OffsetDeleteResponseTopic().setName(topic.name());
        topic.partitions()
                .forEach(partition -> answer.partitions()
                        .add(new OffsetDeleteResponsePartition()
                                .setPartitionIndex(partition.partitionIndex())
                                .setErrorCode(Errors.TOPIC_AUTHORIZATION_FAILED.code())));
        return answer;
    }

    /** It only reads, so it is enough to take out of the reply what the caller may not see. */
    public static CompletableFuture<OffsetFetchResponseData> fetch(
            OffsetFetchRequestData request, Check<OffsetFetchRequestData, OffsetFetchResponseData> check) {
        if (check.version() < FIRST_FETCH_WITH_GROUPS) {
            return fetchOneGroup(request, check);
        }
        var refused = Items.takeRefused(request.groups(), group -> check.allows(group.groupId()));
        Set<String> askedForAll = request.groups().stream()
                .filter(group -> group.topics() == null)
                .map(OffsetFetchRequestGroup::groupId)
                .collect(Collectors.toSet());
        return check.proceed(request, reply -> {
            reply.groups().forEach(group -> hideTopics(group, askedForAll.contains(group.groupId()), check));
            reply.setGroups(Items.joined(
                    reply.groups(),
                    refused.stream()
                            .map(group -> OffsetFetchResponse.groupError(
                                    group, Errors.GROUP_AUTHORIZATION_FAILED, check.version()))));
        });
    }

    private static void hideTopics(OffsetFetchResponseGroup group, boolean askedForAll, Check<?, ?> check) {
        boolean byId = OffsetFetchRequest.useTopicIds(check.version());
        List<OffsetFetchResponseTopics> shown = new ArrayList<>();
        List<OffsetFetchResponseTopics> refused = new ArrayList<>();
        for (OffsetFetchResponseTopics topic : group.topics()) {
            Errors error = judge(topic.name(), topic.topicId(), byId, DESCRIBE, check);
            if (error == Errors.NONE) {
                shown.add(topic);
            } else if (!askedForAll) {
                topic.partitions()
                        .forEach(partition -> partition
                                .setCommittedOffset(OffsetFetchResponse.INVALID_OFFSET)
                                .setCommittedLeaderEpoch(-1)
                                .setMetadata(OffsetFetchResponse.NO_METADATA)
                                .setErrorCode(error.code()));
                refused.add(topic);
            }
        }
        group.setTopics(Items.joined(shown, refused.stream()));
    }

    private static CompletableFuture<OffsetFetchResponseData> fetchOneGroup(
            OffsetFetchRequestData request, Check<OffsetFetchRequestData, OffsetFetchResponseData> check) {
        if (!check.allows(request.groupId())) {
            return check.refuse(request, check.refusal(request.groupId()));
        }
        Predicate<OffsetFetchResponseTopic> visible = topic -> check.rights().onTopic(DESCRIBE, topic.name());
        return check.proceed(request, reply -> {
            List<OffsetFetchResponseTopic> refused =
                    request.topics() == null ? List.of() : Items.only(reply.topics(), visible.negate());
            refused.forEach(topic -> topic.partitions()
                    .forEach(partition -> partition
                            .setCommittedOffset(OffsetFetchResponse.INVALID_OFFSET)
                            .setCommittedLeaderEpoch(-1)
                            .setMetadata(OffsetFetchResponse.NO_METADATA)
                            .setErrorCode(Errors.TOPIC_AUTHORIZATION_FAILED.code())));
            reply.setTopics(Items.joined(Items.only(reply.topics(), visible), refused.stream()));
        });
    }
}
