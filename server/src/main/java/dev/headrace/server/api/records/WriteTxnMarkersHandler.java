package dev.headrace.server.api.records;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.Replicas;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.TransactionGuards;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarker;
import org.apache.kafka.common.message.WriteTxnMarkersRequestData.WritableTxnMarkerTopic;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerPartitionResult;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerResult;
import org.apache.kafka.common.message.WriteTxnMarkersResponseData.WritableTxnMarkerTopicResult;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/**
 * Lets an operator abort a hung transaction in a partition (KIP-664). Coordinators send their markers over the peer port,
 * so nothing is ever committed this way.
 */
public final class WriteTxnMarkersHandler implements Handler<WriteTxnMarkersRequestData, WriteTxnMarkersResponseData> {
    private static final String ACTION = "transaction.abort";
    private static final Api<WriteTxnMarkersRequestData> API = Api.of(
                    ApiKeys.WRITE_TXN_MARKERS,
                    WriteTxnMarkersRequestData.class,
                    1,
                    2,
                    Permission.onCluster(AclOperation.ALTER))
            .guardedBy(TransactionGuards::writeMarkers)
            .auditedAs(ACTION);

    /** The request names no time limit, and clients give up on one after 30 seconds. */
    private static final long TIMEOUT_MS = 20_000;

    private record Abort(Deed deed, WritableTxnMarkerPartitionResult result, CompletableFuture<Errors> outcome) {}

    private final Replicas replicas;
    private final Leaders leaders;
    private final Audit audit;

    public WriteTxnMarkersHandler(Replicas replicas, Audit audit) {
        this.replicas = replicas;
        this.leaders = new Leaders(replicas);
        this.audit = audit;
    }

    @Override
    public Api<WriteTxnMarkersRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<WriteTxnMarkersResponseData> handle(WriteTxnMarkersRequestData request, Call call) {
        var reply = new WriteTxnMarkersResponseData();
        List<Abort> aborts = new ArrayList<>();
        for (WritableTxnMarker marker : request.markers()) {
            var ofMarker = new WritableTxnMarkerResult().setProducerId(marker.producerId());
            reply.markers().add(ofMarker);
            Set<PartitionRef> seen = new HashSet<>();
            for (WritableTxnMarkerTopic topic : marker.topics()) {
                var ofTopic = new WritableTxnMarkerTopicResult().setName(topic.name());
                ofMarker.topics().add(ofTopic);
                for (int index : topic.partitionIndexes()) {
                    if (!seen.add(PartitionRef.named(topic.name(), index))) {
                        continue;
                    }
                    var result = new WritableTxnMarkerPartitionResult().setPartitionIndex(index);
                    ofTopic.partitions().add(result);
                    String detail = "partition " + index + ", producer " + marker.producerId() + ", epoch "
                            + marker.producerEpoch();
                    aborts.add(new Abort(
                            new Deed(ACTION, topic.name(), detail),
                            result,
                            abort(marker, PartitionRef.named(topic.name(), index), call)));
                }
            }
        }
        replicas.submit();
        return finish(aborts, call).thenApply(recorded -> reply);
    }

    private CompletableFuture<Errors> abort(WritableTxnMarker marker, PartitionRef partition, Call call) {
        try {
            PartitionLeader leader = leaders.requireToChange(partition);
            if (leader.policy().internal()) {
                return CompletableFuture.completedFuture(Errors.INVALID_TOPIC_EXCEPTION);
            }
            if (marker.transactionResult()) {
                return CompletableFuture.completedFuture(Errors.INVALID_REQUEST);
            }
            return leader.abortHung(
                            marker.producerId(),
                            marker.producerEpoch(),
                            marker.coordinatorEpoch(),
                            call.loop().wallClockMs())
                    .handle((synced, failure) -> failure == null
                            ? Errors.NONE
                            : failure instanceof Refusal refusal ? refusal.error() : Errors.UNKNOWN_SERVER_ERROR);
        } catch (Refusal refusal) {
            return CompletableFuture.completedFuture(refusal.error());
        }
    }

    private CompletableFuture<?> finish(List<Abort> aborts, Call call) {
        Scheduler.Timer timeout = call.loop()
                .schedule(
                        TIMEOUT_MS,
                        () -> aborts.forEach(abort -> abort.outcome().complete(Errors.REQUEST_TIMED_OUT)));
        return CompletableFuture.allOf(aborts.stream().map(Abort::outcome).toArray(CompletableFuture<?>[]::new))
                .thenCompose(finished -> {
                    timeout.cancel();
                    List<Auditor.Result> deeds = new ArrayList<>();
                    for (Abort abort : aborts) {
                        short code = abort.outcome().join().code();
                        abort.result().setErrorCode(code);
                        deeds.add(new Auditor.Result(abort.deed(), code));
                    }
                    return audit.as(call.actor(), false).record(deeds);
                });
    }
}
