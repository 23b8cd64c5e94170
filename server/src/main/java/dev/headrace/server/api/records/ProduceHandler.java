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
    private static final Api<ProduceRequestData> API = Api.of(
                    ApiKeys.PRODUCE, ProduceRequestData.class, 3, 13, Permission.onTopic(AclOperation.WRITE))
            .checkedByHandler();

    /** What all Produce requests share. */
    record Shared(Replicas replicas, Leaders leaders, Executor codecs, long maxInflatedBytes, Enroller enroller) {}

    /** What the Produce requests of one connection share. */
    record History(RefusedBatches refused, LateBatches late) {}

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
        var history = new History(new RefusedBatches(), new LateBatches());
        return (request, frame, call, ticket) -> new Production(shared, history, request, frame, call, ticket).start();
    }
}
