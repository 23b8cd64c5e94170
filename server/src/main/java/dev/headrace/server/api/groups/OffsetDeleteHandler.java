package dev.headrace.server.api.groups;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.OffsetGuards;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** OffsetDelete (KIP-496). */
final class OffsetDeleteHandler implements Handler<OffsetDeleteRequestData, OffsetDeleteResponseData> {
    private static final String ACTION = "group.delete-offsets";

    private final GroupCoordinator coordinator;
    private final Audit audit;

    OffsetDeleteHandler(GroupCoordinator coordinator, Audit audit) {
        this.coordinator = coordinator;
        this.audit = audit;
    }

    @Override
    public Api<OffsetDeleteRequestData> api() {
        return Api.of(
                        ApiKeys.OFFSET_DELETE,
                        OffsetDeleteRequestData.class,
                        0,
                        0,
                        Permission.onGroup(AclOperation.DELETE))
                .guardedBy(OffsetGuards::delete)
                .auditedAs(ACTION);
    }

    @Override
    public CompletableFuture<OffsetDeleteResponseData> handle(OffsetDeleteRequestData request, Call call) {
        return coordinator
                .deleteOffsets(request)
                .thenCompose(reply -> audit.as(call.actor(), false)
                        .record(results(request.groupId(), reply))
                        .thenApply(recorded -> reply));
    }

    private static List<Auditor.Result> results(String group, OffsetDeleteResponseData reply) {
        if (reply.errorCode() != Errors.NONE.code()) {
            return List.of(new Auditor.Result(new Deed(ACTION, group, ""), reply.errorCode()));
        }
        return reply.topics().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .map(partition -> new Auditor.Result(
                                new Deed(ACTION, group, topic.name() + "-" + partition.partitionIndex()),
                                partition.errorCode())))
                .toList();
    }
}
