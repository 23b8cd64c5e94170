package dev.headrace.server.api.groups;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.Topic;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.GroupGuards;
import dev.headrace.server.groups.Coordinators;
import dev.headrace.server.transactions.StateTopic;
import dev.headrace.server.transactions.Transactions;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData.Coordinator;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.FindCoordinatorRequest.CoordinatorType;
import org.jspecify.annotations.Nullable;

/** FindCoordinator: the leader of the internal partition that holds the group or the transactional id. */
public final class FindCoordinatorHandler implements Handler<FindCoordinatorRequestData, FindCoordinatorResponseData> {
    private final Supplier<ClusterImage> images;
    private final StateTopic transactionStates;

    public FindCoordinatorHandler(Supplier<ClusterImage> images, StateTopic transactionStates) {
        this.images = images;
        this.transactionStates = transactionStates;
    }

    @Override
    public Api<FindCoordinatorRequestData> api() {
        return Api.of(
                        ApiKeys.FIND_COORDINATOR,
                        FindCoordinatorRequestData.class,
                        0,
                        6,
                        Permission.onGroup(AclOperation.DESCRIBE))
                .guardedBy(GroupGuards::findCoordinator);
    }

    @Override
    public CompletableFuture<FindCoordinatorResponseData> handle(FindCoordinatorRequestData request, Call call) {
        if (request.keyType() == CoordinatorType.TRANSACTION.id()) {
            return transactionStates.ensure().thenApply(tried -> answer(request, call));
        }
        return CompletableFuture.completedFuture(answer(request, call));
    }

    private FindCoordinatorResponseData answer(FindCoordinatorRequestData request, Call call) {
        ClusterImage image = images.get();
        var reply = new FindCoordinatorResponseData();
        if (call.version() >= 4) {
            request.coordinatorKeys()
                    .forEach(key -> reply.coordinators().add(find(request.keyType(), key, image, call)));
        } else {
            Coordinator found = find(request.keyType(), request.key(), image, call);
            reply.setErrorCode(found.errorCode())
                    .setErrorMessage(
                            found.errorCode() == Errors.NONE.code() ? Errors.NONE.message() : found.errorMessage())
                    .setNodeId(found.nodeId())
                    .setHost(found.host())
                    .setPort(found.port());
        }
        return reply;
    }

    private static Coordinator find(byte keyType, String key, ClusterImage image, Call call) {
        if (keyType == CoordinatorType.GROUP.id()) {
            return found(key, Coordinators.coordinatorOf(key, image), Topic.OFFSETS, call);
        }
        if (keyType == CoordinatorType.TRANSACTION.id()) {
            return found(key, Transactions.coordinatorOf(key, image), Topic.TRANSACTIONS, call);
        }
        if (keyType == CoordinatorType.SHARE.id()) {
            return refused(
                    key, Errors.INVALID_REQUEST, "Headrace does not support share groups. Use a consumer group.");
        }
        return refused(
                key,
                Errors.INVALID_REQUEST,
                "The key type " + keyType + " is unknown. Use 0 for a group or 1 for a transactional id.");
    }

    private static Coordinator found(String key, @Nullable ClusterNode node, String topic, Call call) {
        Endpoint endpoint =
                node == null ? null : node.clientEndpoint(call.caller().listener());
        if (node == null || endpoint == null) {
            return refused(
                    key,
                    Errors.COORDINATOR_NOT_AVAILABLE,
                    "No node with this listener leads the key's partition of " + topic + ". Try again.");
        }
        return new Coordinator()
                .setKey(key)
                .setNodeId(node.id())
                .setHost(endpoint.host())
                .setPort(endpoint.port());
    }

    private static Coordinator refused(String key, Errors error, String message) {
        return new Coordinator()
                .setKey(key)
                .setErrorCode(error.code())
                .setErrorMessage(message)
                .setNodeId(-1)
                .setHost("")
                .setPort(-1);
    }
}
