package dev.headrace.server.api.acls;

import dev.headrace.cluster.acl.AclAdmin;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.message.DeleteAclsRequestData;
import org.apache.kafka.common.message.DeleteAclsRequestData.DeleteAclsFilter;
import org.apache.kafka.common.message.DeleteAclsResponseData;
import org.apache.kafka.common.message.DeleteAclsResponseData.DeleteAclsFilterResult;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.ApiError;
import org.apache.kafka.common.requests.DeleteAclsResponse;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;

/** DeleteAcls. The reply waits until no live node goes by them any more. */
record DeleteAclsHandler(Audit audit, Executor workers)
        implements Handler<DeleteAclsRequestData, DeleteAclsResponseData> {
    @Override
    public Api<DeleteAclsRequestData> api() {
        return Api.of(ApiKeys.DELETE_ACLS, DeleteAclsRequestData.class, 1, 3, Permission.onCluster(AclOperation.ALTER))
                .auditedAs(AclAdmin.DELETE);
    }

    @Override
    public CompletableFuture<DeleteAclsResponseData> handle(DeleteAclsRequestData request, Call call) {
        List<AclBindingFilter> filters =
                request.filters().stream().map(DeleteAclsHandler::filterOf).toList();
        return CompletableFuture.completedFuture(filters)
                .thenComposeAsync(all -> AclAdmin.delete(all, audit.as(call.actor(), false)), workers)
                .thenApply(deletion -> new DeleteAclsResponseData()
                        .setFilterResults(IntStream.range(0, filters.size())
                                .mapToObj(index -> result(deletion, index))
                                .toList()));
    }

    private static AclBindingFilter filterOf(DeleteAclsFilter filter) {
        return AclHandlers.filter(
                new ResourcePatternFilter(
                        ResourceType.fromCode(filter.resourceTypeFilter()),
                        filter.resourceNameFilter(),
                        PatternType.fromCode(filter.patternTypeFilter())),
                new AccessControlEntryFilter(
                        filter.principalFilter(),
                        filter.hostFilter(),
                        AclOperation.fromCode(filter.operation()),
                        AclPermissionType.fromCode(filter.permissionType())));
    }

    private static DeleteAclsFilterResult result(AclAdmin.Deletion deletion, int index) {
        Outcome outcome = deletion.outcome();
        var result = new DeleteAclsFilterResult()
                .setErrorCode(outcome.error().code())
                .setErrorMessage(outcome.message());
        if (outcome.isDone()) {
            deletion.matches()
                    .get(index)
                    .forEach(acl -> result.matchingAcls().add(DeleteAclsResponse.matchingAcl(acl, ApiError.NONE)));
        }
        return result;
    }
}
