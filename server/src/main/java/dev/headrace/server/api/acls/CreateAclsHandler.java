package dev.headrace.server.api.acls;

import dev.headrace.cluster.acl.AclAdmin;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.CreateAclsRequestData;
import org.apache.kafka.common.message.CreateAclsRequestData.AclCreation;
import org.apache.kafka.common.message.CreateAclsResponseData;
import org.apache.kafka.common.message.CreateAclsResponseData.AclCreationResult;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.CreateAclsRequest;

/** CreateAcls. The reply waits until every live node enforces them. */
record CreateAclsHandler(Audit audit) implements Handler<CreateAclsRequestData, CreateAclsResponseData> {
    @Override
    public Api<CreateAclsRequestData> api() {
        return Api.of(ApiKeys.CREATE_ACLS, CreateAclsRequestData.class, 1, 3, Permission.onCluster(AclOperation.ALTER))
                .auditedAs(AclAdmin.ADD);
    }

    @Override
    public CompletableFuture<CreateAclsResponseData> handle(CreateAclsRequestData request, Call call) {
        List<AclBinding> acls =
                request.creations().stream().map(CreateAclsHandler::aclOf).toList();
        return AclAdmin.create(acls, audit.as(call.actor(), false))
                .thenApply(outcomes -> new CreateAclsResponseData()
                        .setResults(outcomes.stream()
                                .map(outcome -> new AclCreationResult()
                                        .setErrorCode(outcome.error().code())
                                        .setErrorMessage(outcome.message()))
                                .toList()));
    }

    private static AclBinding aclOf(AclCreation creation) {
        AclBinding acl;
        try {
            acl = CreateAclsRequest.aclBinding(creation);
        } catch (IllegalArgumentException onlyForFilters) {
            throw AclHandlers.invalidCode();
        }
        if (acl.isUnknown()) {
            throw AclHandlers.invalidCode();
        }
        return acl;
    }
}
