package dev.headrace.server.api.admin;

import dev.headrace.cluster.Cluster;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.AuthorizedOperations;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.EndpointType;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;
import org.apache.kafka.common.message.DescribeClusterResponseData.DescribeClusterBroker;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** DescribeCluster. Any node takes administrative requests, so each live one names itself as the controller. */
final class DescribeClusterHandler implements Handler<DescribeClusterRequestData, DescribeClusterResponseData> {
    private static final Api<DescribeClusterRequestData> API =
            Api.of(ApiKeys.DESCRIBE_CLUSTER, DescribeClusterRequestData.class, 0, 2, Permission.LOGGED_IN);

    private final Cluster cluster;

    DescribeClusterHandler(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Api<DescribeClusterRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<DescribeClusterResponseData> handle(DescribeClusterRequestData request, Call call) {
        var reply = new DescribeClusterResponseData();
        if (request.endpointType() != EndpointType.BROKER.id()) {
            Errors error = request.endpointType() == EndpointType.CONTROLLER.id()
                    ? Errors.MISMATCHED_ENDPOINT_TYPE
                    : Errors.UNSUPPORTED_ENDPOINT_TYPE;
            return CompletableFuture.completedFuture(reply.setErrorCode(error.code())
                    .setErrorMessage("Headrace has only broker endpoints; connect with bootstrap.servers"));
        }
        var view = new ListenerView(cluster.image(), call.caller().listener());
        reply.setClusterId(view.image().clusterId()).setControllerId(view.controllerFor(cluster.localNodeId()));
        view.forEachListening((node, endpoint) -> reply.brokers()
                .add(new DescribeClusterBroker()
                        .setBrokerId(node.id())
                        .setHost(endpoint.host())
                        .setPort(endpoint.port())
                        .setRack(node.rack())
                        .setIsFenced(node.isDead())));
        if (!request.includeFencedBrokers()) {
            reply.brokers().removeIf(DescribeClusterBroker::isFenced);
        }
        if (request.includeClusterAuthorizedOperations()) {
            reply.setClusterAuthorizedOperations(
                    AuthorizedOperations.onCluster(call.caller().rightsIn(view.image())));
        }
        return CompletableFuture.completedFuture(reply);
    }
}
