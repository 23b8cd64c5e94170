package dev.headrace.server.api.guards;

import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;

import dev.headrace.cluster.acl.Rights;
import dev.headrace.server.api.AuthorizedOperations;
import dev.headrace.server.api.Check;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ConsumerGroupDescribeRequestData;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DeleteGroupsResponseData.DeletableGroupResult;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData.Coordinator;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.FindCoordinatorRequest;
import org.apache.kafka.common.requests.FindCoordinatorRequest.CoordinatorType;
import org.apache.kafka.common.resource.ResourceType;

/** For the APIs that find, list, describe and delete groups, and the one whose members name their topics. */
public final class GroupGuards {
    private static final short REFUSED = Errors.GROUP_AUTHORIZATION_FAILED.code();
    private static final int NOT_ASKED_FOR = Integer.MIN_VALUE;

    private GroupGuards() {}

    public static CompletableFuture<FindCoordinatorResponseData> findCoordinator(
            FindCoordinatorRequestData request, Check<FindCoordinatorRequestData, FindCoordinatorResponseData> check) {
        Rights rights = check.rights();
        ResourceType type = request.keyType() == CoordinatorType.TRANSACTION.id()
                ? ResourceType.TRANSACTIONAL_ID
                : ResourceType.GROUP;
        Predicate<String> allowed = key -> rights.allows(check.operation(), type, key);
        if (check.version() < FindCoordinatorRequest.MIN_BATCHED_VERSION) {
            return allowed.test(request.key())
                    ? check.proceed(request)
                    : check.refuse(request, rights.refusal(check.operation(), type, request.key()));
        }
        List<Coordinator> refused = Items.takeRefused(request.coordinatorKeys(), allowed).stream()
                .map(key -> new Coordinator()
                        .setKey(key)
                        .setErrorCode(Rights.errorFor(type).code())
                        .setNodeId(-1)
                        .setPort(-1))
                .toList();
        // Asking for a transaction's coordinator can create their topic.
        return request.coordinatorKeys().isEmpty()
                ? CompletableFuture.completedFuture(new FindCoordinatorResponseData().setCoordinators(refused))
                : check.proceed(request, reply -> reply.coordinators().addAll(refused));
    }

    /** An expression is not refused; it matches only what the member may describe. */
    public static CompletableFuture<ConsumerGroupHeartbeatResponseData> heartbeat(
            ConsumerGroupHeartbeatRequestData request,
            Check<ConsumerGroupHeartbeatRequestData, ConsumerGroupHeartbeatResponseData> check) {
        if (check.allows(request.groupId()) && request.subscribedTopicNames() != null) {
            for (String topic : request.subscribedTopicNames()) {
                if (!check.rights().onTopic(DESCRIBE, topic)) {
                    return check.refuse(request, check.rights().refusal(DESCRIBE, ResourceType.TOPIC, topic));
                }
            }
        }
        return check.proceedIfAllowed(request, request.groupId());
    }

    public static CompletableFuture<ListGroupsResponseData> list(
            ListGroupsRequestData request, Check<ListGroupsRequestData, ListGroupsResponseData> check) {
        return check.proceed(
                request,
                reply -> reply.setGroups(
                        Items.only(reply.groups(), group -> check.rights().listsGroup(group.groupId()))));
    }

    public static CompletableFuture<DescribeGroupsResponseData> describe(
            DescribeGroupsRequestData request, Check<DescribeGroupsRequestData, DescribeGroupsResponseData> check) {
        List<String> refused = Items.takeRefused(request.groups(), check::allows);
        return check.proceed(request, reply -> {
            for (var group : reply.groups()) {
                group.setAuthorizedOperations(narrowed(group.authorizedOperations(), group.groupId(), check));
            }
            reply.setGroups(Items.joined(
                    reply.groups(),
                    refused.stream()
                            .map(groupId -> new DescribeGroupsResponseData.DescribedGroup()
                                    .setGroupId(groupId)
                                    .setErrorCode(REFUSED))));
        });
    }

    /** A group that holds a topic which the caller may not describe is refused as a whole. */
    public static CompletableFuture<ConsumerGroupDescribeResponseData> describeInFull(
            ConsumerGroupDescribeRequestData request,
            Check<ConsumerGroupDescribeRequestData, ConsumerGroupDescribeResponseData> check) {
        List<String> refused = Items.takeRefused(request.groupIds(), check::allows);
        return check.proceed(
                request,
                reply -> reply.setGroups(Items.joined(
                        reply.groups().stream()
                                .map(group -> shown(group, check))
                                .toList(),
                        refused.stream()
                                .map(groupId -> new ConsumerGroupDescribeResponseData.DescribedGroup()
                                        .setGroupId(groupId)
                                        .setErrorCode(REFUSED)))));
    }

    private static ConsumerGroupDescribeResponseData.DescribedGroup shown(
            ConsumerGroupDescribeResponseData.DescribedGroup group, Check<?, ?> check) {
        boolean visible = group.members().stream()
                .flatMap(member -> Stream.of(member.assignment(), member.targetAssignment()))
                .flatMap(assignment -> assignment.topicPartitions().stream())
                .allMatch(topic -> check.rights().onTopic(DESCRIBE, topic.topicName()));
        return visible
                ? group.setAuthorizedOperations(narrowed(group.authorizedOperations(), group.groupId(), check))
                : new ConsumerGroupDescribeResponseData.DescribedGroup()
                        .setGroupId(group.groupId())
                        .setErrorCode(Errors.TOPIC_AUTHORIZATION_FAILED.code())
                        .setErrorMessage("The group reads a topic on which the caller lacks the right DESCRIBE.");
    }

    private static int narrowed(int operations, String groupId, Check<?, ?> check) {
        return operations == NOT_ASKED_FOR ? operations : AuthorizedOperations.onGroup(check.rights(), groupId);
    }

    public static CompletableFuture<DeleteGroupsResponseData> delete(
            DeleteGroupsRequestData request, Check<DeleteGroupsRequestData, DeleteGroupsResponseData> check) {
        List<DeletableGroupResult> refused = Items.takeRefused(request.groupsNames(), check::allows).stream()
                .distinct()
                .map(groupId -> new DeletableGroupResult()
                        .setGroupId(groupId)
                        .setErrorCode(check.audited(groupId).error().code()))
                .toList();
        return check.proceed(request, reply -> reply.results().addAll(refused));
    }
}
