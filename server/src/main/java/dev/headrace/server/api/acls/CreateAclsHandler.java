package dev.headrace.server.api.acls;

import dev.headrace.cluster.Deed;
import dev.headrace.cluster.acl.AclAdmin;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.CreateAclsRequestData;
import org.apache.kafka.common.message.CreateAclsResponseData;
import org.apache.kafka.common.message.CreateAclsResponseData.AclCreationResult;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.CreateAclsRequest;

/** CreateAcls. The reply waits until every live node enforces them. */
record CreateAclsHandler(Audit audit) implements Handler<CreateAclsRequestData, CreateAclsResponseData> {
    private static final Outcome VAGUE = new Outcome(
            Errors.INVALID_REQUEST,
            "ANY and MATCH are only for filters, so nothing was created; use ALL, or the name *");

    @Override
    public Api<CreateAclsRequestData> api() {
        return Api.of(ApiKeys.CREATE_ACLS, CreateAclsRequestData.class, 1, 3, Permission.onCluster(AclOperation.ALTER))
                .auditedAs(AclAdmin.ADD);
    }

    @Override
    public CompletableFuture<CreateAclsResponseData> handle(CreateAclsRequestData request, Call call) {
        return create(request, audit.as(call.actor(), false))
                .thenApply(outcomes -> new CreateAclsResponseData()
                        .setResults(outcomes.stream()
                                .map(outcome -> new AclCreationResult()
                                        .setErrorCode(outcome.error().code())
                                        .setErrorMessage(outcome.message()))
                                .toList()));
    }

    private static CompletableFuture<List<Outcome>> create(CreateAclsRequestData request, Auditor by) {
        List<AclBinding> acls;
        try {
            acls = request.creations().stream()
                    .map(CreateAclsRequest::aclBinding)
                    .toList();
        } catch (IllegalArgumentException onlyForFilters) {
            return CompletableFuture.completedFuture(
                    Collections.nCopies(request.creations().size(), by.refused(new Deed(AclAdmin.ADD, "", ""), VAGUE)));
        }
        if (acls.stream().anyMatch(AclBinding::isUnknown)) {
            throw AclHandlers.invalidCode();
        }
        return AclAdmin.create(acls, by);
    }
}
