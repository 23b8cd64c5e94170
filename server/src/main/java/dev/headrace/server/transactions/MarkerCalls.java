package dev.headrace.server.transactions;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.coordinator.markers.Delivery;
import dev.headrace.coordinator.markers.MarkerReceiver;
import dev.headrace.coordinator.markers.MarkerTransport;
import dev.headrace.server.calls.NodeCalls;
import dev.headrace.server.calls.Procedure;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/** Both ends of a delivery of markers. */
record MarkerCalls(Cluster cluster, NodeCalls calls, MarkerReceiver receiver) implements MarkerTransport {
    @Override
    public CompletableFuture<List<Errors>> send(int nodeId, Delivery delivery) {
        if (nodeId == cluster.localNodeId()) {
            return receiver.receive(delivery);
        }
        ClusterNode node = cluster.image().node(nodeId);
        if (node == null) {
            return CompletableFuture.failedFuture(new IOException("node " + nodeId + " has left the cluster"));
        }
        return calls.call(node, Procedure.WRITE_MARKERS, Wire.of(delivery)).thenApply(Wire::errors);
    }

    CompletableFuture<byte[]> answer(byte[] call) {
        return receiver.receive(Wire.delivery(call)).thenApply(Wire::ofErrors);
    }
}
