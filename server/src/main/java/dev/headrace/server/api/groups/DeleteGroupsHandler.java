package dev.headrace.server.api.groups;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.controller.GroupAdmin;
import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.GroupGuards;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** DeleteGroups. A group goes with its offsets and its pause, and only when it has no members. */
final class DeleteGroupsHandler implements Handler<DeleteGroupsRequestData, DeleteGroupsResponseData> {

    private final GroupCoordinator coordinator;
    private final Audit audit;

    DeleteGroupsHandler(GroupCoordinator coordinator, Audit audit) {
        this.coordinator = coordinator;
        this.audit = audit;
    }

    @Override
    public Api<DeleteGroupsRequestData> api() {
        return Api.of(
                        ApiKeys.DELETE_GROUPS,
                        DeleteGroupsRequestData.class,
                        0,
                        3,
                        Permission.onGroup(AclOperation.DELETE))
                .guardedBy(GroupGuards::delete)
                .auditedAs(GroupAdmin.DELETE, GroupAdmin.RESUME);
    }

    @Override
    public CompletableFuture<DeleteGroupsResponseData> handle(DeleteGroupsRequestData request, Call call) {
        return PerGroup.ask(request.groupsNames().stream().distinct().toList(), coordinator::delete)
                .thenCompose(results -> {
                    var reply = new DeleteGroupsResponseData();
                    reply.results().addAll(results);
                    List<String> deleted = results.stream()
                            .filter(result -> result.errorCode() == Errors.NONE.code())
                            .map(result -> result.groupId())
                            .toList();
                    Auditor by = audit.as(call.actor(), false);
                    return by.record(results.stream()
                                    .map(result -> new Auditor.Result(
                                            new Deed(GroupAdmin.DELETE, result.groupId(), ""), result.errorCode()))
                                    .toList())
                            .thenCompose(recorded -> GroupAdmin.forgetDeleted(deleted, by))
                            .thenApply(forgotten -> reply);
                });
    }
}
