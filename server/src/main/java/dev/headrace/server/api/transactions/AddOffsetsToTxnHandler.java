package dev.headrace.server.api.transactions;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.coordinator.transaction.Enrolment;
import dev.headrace.coordinator.transaction.TransactionCoordinator;
import dev.headrace.protocol.PartitionId;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.TransactionGuards;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddOffsetsToTxnResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

/** AddOffsetsToTxn: adds the group's partition of the offsets topic. */
record AddOffsetsToTxnHandler(TransactionCoordinator coordinator, Supplier<ClusterImage> images)
        implements Handler<AddOffsetsToTxnRequestData, AddOffsetsToTxnResponseData> {
    @Override
    public Api<AddOffsetsToTxnRequestData> api() {
        return Api.of(
                        ApiKeys.ADD_OFFSETS_TO_TXN,
                        AddOffsetsToTxnRequestData.class,
                        0,
                        4,
                        Permission.onTransactionalId(AclOperation.WRITE))
                .guardedBy(TransactionGuards::addOffsets);
    }

    @Override
    public CompletableFuture<AddOffsetsToTxnResponseData> handle(AddOffsetsToTxnRequestData request, Call call) {
        Topic offsets = Objects.requireNonNull(images.get().topic(Topic.OFFSETS), "a formed cluster has it");
        PartitionId home = offsets.partitionId(GroupCoordinator.partitionFor(
                request.groupId(), offsets.partitions().size()));
        var enrolment = new Enrolment(
                request.transactionalId(), request.producerId(), request.producerEpoch(), List.of(home), true);
        return coordinator
                .enrol(enrolment, call.connectionId())
                .thenApply(errors -> new AddOffsetsToTxnResponseData()
                        .setErrorCode(ErrorCodes.of(Objects.requireNonNull(errors.get(home)), call.version() >= 2)));
    }
}
