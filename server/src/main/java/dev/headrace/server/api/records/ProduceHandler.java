package dev.headrace.server.api.records;

import dev.headrace.coordinator.transaction.Enroller;
import dev.headrace.replication.Replicas;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.PipelinedHandler;
import java.util.concurrent.Executor;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.ApiKeys;

/** Appends records. The work of one request is a {@link Production}. */
public final class ProduceHandler implements PipelinedHandler<ProduceRequestData> {
    private static final Api<ProduceRequestData> API =
            Api.of(ApiKeys.PRODUCE, ProduceRequestData.class, 3, 13, Permission.onTopic(AclOperation.WRITE));

    /** What all Produce requests share. */
    record Shared(Replicas replicas, Leaders leaders, Executor codecs, long maxInflatedBytes, Enroller enroller) {}

    private final Shared shared;

    /**
     * @param codecs runs the decompression and recompression that would take too long on an event loop
     * @param maxInflatedBytes a batch that decompresses to more is refused
     */
    public ProduceHandler(Replicas replicas, Executor codecs, long maxInflatedBytes, Enroller enroller) {
        this.shared = new Shared(replicas, new Leaders(replicas), codecs, maxInflatedBytes, enroller);
    }

    @Override
    public Api<ProduceRequestData> api() {
        return API;
    }

    @Override
    public Lane<ProduceRequestData> openLane() {
        var refused = new RefusedBatches();
        return (request, frame, call, ticket) -> new Production(shared, refused, request, frame, call, ticket).start();
    }
}
