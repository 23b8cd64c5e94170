package dev.headrace.coordinator.markers;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/** The way to each node's {@link MarkerReceiver}, this node's too. It may lose, delay, repeat and reorder deliveries. */
@FunctionalInterface
public interface MarkerTransport {
    /** Must not block. The future has the receiver's answer, on any thread, or fails after a bounded time. */
    CompletableFuture<List<Errors>> send(int nodeId, Delivery delivery);
}
