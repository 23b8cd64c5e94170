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
import dev.headrace.server.api.guards.PartitionGuards;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteRecordsResponseData;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsPartitionResult;
import org.apache.kafka.common.message.DeleteRecordsResponseData.DeleteRecordsTopicResult;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.DeleteRecordsRequest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves the start of partitions forward, and replies once that is durable. */
public final class DeleteRecordsHandler implements Handler<DeleteRecordsRequestData, DeleteRecordsResponseData> {
    private static final String ACTION = "topic.delete-records";
    private static final Api<DeleteRecordsRequestData> API = Api.of(
                    ApiKeys.DELETE_RECORDS,
                    DeleteRecordsRequestData.class,
                    0,
                    2,
                    Permission.onTopic(AclOperation.DELETE))
            .guardedBy(PartitionGuards::deleteRecords)
            .auditedAs(ACTION);

    /** Kafka does not count its own disk against the request's timeout, so some clients send 0. */
    private static final long MIN_TIMEOUT_MS = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(DeleteRecordsHandler.class);

    private final Leaders leaders;
    private final Audit audit;

    public DeleteRecordsHandler(Replicas replicas, Audit audit) {
        this.leaders = new Leaders(replicas);
        this.audit = audit;
    }

    @Override
    public Api<DeleteRecordsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<DeleteRecordsResponseData> handle(DeleteRecordsRequestData request, Call call) {
        // Of a partition that is named twice, the last mention counts.
        Map<PartitionRef, Long> offsets = new LinkedHashMap<>();
        request.topics()
                .forEach(topic -> topic.partitions()
                        .forEach(cut ->
                                offsets.put(PartitionRef.named(topic.name(), cut.partitionIndex()), cut.offset())));
        Map<PartitionRef, CompletableFuture<DeleteRecordsPartitionResult>> results = new LinkedHashMap<>();
        offsets.forEach((partition, offset) -> results.put(partition, delete(partition, offset)));

        Scheduler.Timer timeout = call.loop()
                .schedule(
                        Math.max(request.timeoutMs(), MIN_TIMEOUT_MS),
                        () -> results.values().forEach(result -> result.complete(failed(Errors.REQUEST_TIMED_OUT))));
        return CompletableFuture.allOf(results.values().toArray(CompletableFuture<?>[]::new))
                .thenCompose(finished -> {
                    timeout.cancel();
                    DeleteRecordsResponseData reply = reply(results);
                    return audit.as(call.actor(), false)
                            .record(deeds(reply, offsets))
                            .thenApply(recorded -> reply);
                });
    }

    private CompletableFuture<DeleteRecordsPartitionResult> delete(PartitionRef partition, long offset) {
        try {
            PartitionLeader leader = leaders.requireToChange(partition);
            if (leader.policy().internal()) {
                return CompletableFuture.completedFuture(failed(Errors.INVALID_TOPIC_EXCEPTION));
            }
            return leader.deleteBefore(offset == DeleteRecordsRequest.HIGH_WATERMARK ? leader.highWatermark() : offset)
                    .thenApply(start -> new DeleteRecordsPartitionResult().setLowWatermark(start))
                    .exceptionally(failure -> {
                        if (failure.getCause() instanceof Refusal refusal) {
                            return failed(refusal.error());
                        }
                        LOG.warn("Could not delete records of partition {}: {}", leader.id(), failure.getMessage());
                        return failed(Errors.KAFKA_STORAGE_ERROR);
                    });
        } catch (Refusal refusal) {
            return CompletableFuture.completedFuture(failed(refusal.error()));
        }
    }

    /** They are routine, because Kafka Streams trims its repartition topics twice a minute. */
    private static List<Auditor.Result> deeds(DeleteRecordsResponseData reply, Map<PartitionRef, Long> asked) {
        List<Auditor.Result> deeds = new ArrayList<>();
        for (DeleteRecordsTopicResult topic : reply.topics()) {
            for (DeleteRecordsPartitionResult result : topic.partitions()) {
                Long offset = result.errorCode() == Errors.NONE.code()
                        ? Long.valueOf(result.lowWatermark())
                        : asked.get(PartitionRef.named(topic.name(), result.partitionIndex()));
                String detail = "partition " + result.partitionIndex() + " before offset " + offset;
                deeds.add(new Auditor.Result(new Deed(ACTION, topic.name(), detail, true), result.errorCode()));
            }
        }
        return deeds;
    }

    private static DeleteRecordsPartitionResult failed(Errors error) {
        return new DeleteRecordsPartitionResult().setLowWatermark(-1).setErrorCode(error.code());
    }

    private static DeleteRecordsResponseData reply(
            Map<PartitionRef, CompletableFuture<DeleteRecordsPartitionResult>> results) {
        var reply = new DeleteRecordsResponseData();
        results.forEach((partition, result) -> {
            DeleteRecordsTopicResult topic =
                    reply.topics().find(partition.topic().name());
            if (topic == null) {
                topic = new DeleteRecordsTopicResult().setName(partition.topic().name());
                reply.topics().add(topic);
            }
            topic.partitions().add(result.join().setPartitionIndex(partition.index()));
        });
        return reply;
    }
}
