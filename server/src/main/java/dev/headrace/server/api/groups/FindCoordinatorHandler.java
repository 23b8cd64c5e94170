package dev.headrace.server.api.groups;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.Topic;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.groups.Coordinators;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData.Coordinator;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.FindCoordinatorRequest.CoordinatorType;

/** FindCoordinator: the leader of the group's partition of the offsets topic. */
final class FindCoordinatorHandler implements Handler<FindCoordinatorRequestData, FindCoordinatorResponseData> {
    private final Supplier<ClusterImage> images;

    FindCoordinatorHandler(Supplier<ClusterImage> images) {
        this.images = images;
    }

    @Override
    public Api<FindCoordinatorRequestData> api() {
        return Api.of(
                ApiKeys.FIND_COORDINATOR,
                FindCoordinatorRequestData.class,
                0,
                6,
                Permission.onGroup(AclOperation.DESCRIBE));
    }

    @Override
    public CompletableFuture<FindCoordinatorResponseData> handle(FindCoordinatorRequestData request, Call call) {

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
        return CompletableFuture.completedFuture(reply);
    }

    private static Coordinator find(byte keyType, String key, ClusterImage image, Call call) {
        if (keyType == CoordinatorType.GROUP.id()) {
            return findGroup(key, image, call.caller().listener());
        }
        if (keyType == CoordinatorType.TRANSACTION.id()) {
            // The code must make the client stop and show the message. librdkafka, which sends old versions, stops
            // only for a failed authorization; the Java client hides the message of that one code.
            Errors error = call.version() >= 3 ? Errors.INVALID_REQUEST : Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
            return refused(
                    key, error, "Headrace does not support transactions. Remove transactional.id from the producer.");
        }
        if (keyType == CoordinatorType.SHARE.id()) {
            return refused(
                    key, Errors.INVALID_REQUEST, "Headrace does not support share groups. Use a consumer group.");
        }
        return refused(key, Errors.INVALID_REQUEST, "The key type " + keyType + " is unknown. Use 0 for a group.");
    }

    private static Coordinator findGroup(String groupId, ClusterImage image, String listener) {
        ClusterNode node = Coordinators.coordinatorOf(groupId, image);
        Endpoint endpoint = node == null ? null : node.clientEndpoint(listener);
        if (node == null || endpoint == null) {
            return refused(
                    groupId,
                    Errors.COORDINATOR_NOT_AVAILABLE,
                    "No node with this listener leads the group's partition of " + Topic.OFFSETS + ". Try again.");
        }
        return new Coordinator()
                .setKey(groupId)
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
