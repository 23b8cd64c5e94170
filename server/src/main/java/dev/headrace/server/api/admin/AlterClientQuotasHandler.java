package dev.headrace.server.api.admin;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.quota.QuotaAdmin;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.AlterClientQuotasRequestData;
import org.apache.kafka.common.message.AlterClientQuotasRequestData.EntryData;
import org.apache.kafka.common.message.AlterClientQuotasResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** AlterClientQuotas. Each entity is changed, or refused, on its own. */
final class AlterClientQuotasHandler implements Handler<AlterClientQuotasRequestData, AlterClientQuotasResponseData> {
    private static final Api<AlterClientQuotasRequestData> API = Api.of(
                    ApiKeys.ALTER_CLIENT_QUOTAS,
                    AlterClientQuotasRequestData.class,
                    0,
                    1,
                    Permission.onCluster(AclOperation.ALTER_CONFIGS))
            .auditedAs(QuotaAdmin.ALTER);

    private static final Outcome REPEATED =
            new Outcome(Errors.INVALID_REQUEST, "The request names this entity, or a part of it, twice; name it once");

    private final Audit audit;

    AlterClientQuotasHandler(Audit audit) {
        this.audit = audit;
    }

    @Override
    public Api<AlterClientQuotasRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<AlterClientQuotasResponseData> handle(AlterClientQuotasRequestData request, Call call) {
        Auditor by = audit.as(call.actor(), request.validateOnly());
        Set<Map<String, @Nullable String>> repeated =
                RequestItems.repeated(request.entries(), AlterClientQuotasHandler::entity);
        Map<Map<String, @Nullable String>, EntryData> distinct = new LinkedHashMap<>();
        request.entries().forEach(entry -> distinct.putIfAbsent(entity(entry), entry));
        return RequestItems.each(
                        distinct.values(),
                        entry -> alter(entry, repeated, by).thenApply(outcome -> result(entry, outcome)))
                .thenApply(results -> new AlterClientQuotasResponseData().setEntries(results));
    }

    private static CompletableFuture<Outcome> alter(
            EntryData entry, Set<Map<String, @Nullable String>> repeated, Auditor by) {
        Map<String, @Nullable String> entity = entity(entry);
        List<QuotaAdmin.Edit> edits = entry.ops().stream()
                .map(op -> new QuotaAdmin.Edit(op.key(), op.remove() ? null : op.value()))
                .toList();
        return repeated.contains(entity) || entity.size() < entry.entity().size()
                ? completedFuture(by.refused(QuotaAdmin.deed(entity, edits), REPEATED))
                : QuotaAdmin.alter(entity, edits, by);
    }

    private static Map<String, @Nullable String> entity(EntryData entry) {
        Map<String, @Nullable String> parts = new HashMap<>();
        entry.entity().forEach(part -> parts.put(part.entityType(), part.entityName()));
        return parts;
    }

    private static AlterClientQuotasResponseData.EntryData result(EntryData entry, Outcome outcome) {
        var result = new AlterClientQuotasResponseData.EntryData()
                .setErrorCode(outcome.error().code())
                .setErrorMessage(outcome.message());
        entity(entry)
                .forEach((type, name) -> result.entity()
                        .add(new AlterClientQuotasResponseData.EntityData()
                                .setEntityType(type)
                                .setEntityName(name)));
        return result;
    }
}
