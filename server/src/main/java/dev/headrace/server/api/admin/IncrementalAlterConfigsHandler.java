package dev.headrace.server.api.admin;

import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.controller.SettingEdit;
import dev.headrace.cluster.controller.SettingsAdmin;
import dev.headrace.protocol.Refusal;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.admin.Alterations.Alteration;
import dev.headrace.server.api.admin.Alterations.Altered;
import dev.headrace.server.api.guards.ConfigGuards;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData.AlterConfigsResource;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData;
import org.apache.kafka.common.message.IncrementalAlterConfigsResponseData.AlterConfigsResourceResponse;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** IncrementalAlterConfigs, which changes only the settings that it names. */
final class IncrementalAlterConfigsHandler
        implements Handler<IncrementalAlterConfigsRequestData, IncrementalAlterConfigsResponseData> {
    private static final Api<IncrementalAlterConfigsRequestData> API = Api.of(
                    ApiKeys.INCREMENTAL_ALTER_CONFIGS,
                    IncrementalAlterConfigsRequestData.class,
                    0,
                    1,
                    Permission.onTopic(AclOperation.ALTER_CONFIGS))
            .guardedBy(ConfigGuards::edit)
            .auditedAs(SettingsAdmin.ALTER_TOPIC, SettingsAdmin.ALTER_GROUP, SettingsAdmin.ALTER_CLUSTER);

    private final Alterations alterations;
    private final Audit audit;

    IncrementalAlterConfigsHandler(Alterations alterations, Audit audit) {
        this.alterations = alterations;
        this.audit = audit;
    }

    @Override
    public Api<IncrementalAlterConfigsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<IncrementalAlterConfigsResponseData> handle(
            IncrementalAlterConfigsRequestData request, Call call) {
        List<Alteration> asked = request.resources().stream()
                .map(resource -> new Alteration(
                        new Alterations.Resource(resource.resourceType(), resource.resourceName()),
                        () -> editsOf(resource)))
                .toList();
        return alterations
                .apply(asked, SettingsAdmin.Others.KEEP, audit.as(call.actor(), request.validateOnly()))
                .thenApply(results -> new IncrementalAlterConfigsResponseData()
                        .setResponses(results.stream()
                                .map(IncrementalAlterConfigsHandler::toResponse)
                                .toList()));
    }

    private static List<SettingEdit> editsOf(AlterConfigsResource resource) {
        return resource.configs().stream()
                .map(config -> new SettingEdit(config.name(), operation(config.configOperation()), config.value()))
                .toList();
    }

    private static SettingEdit.Operation operation(byte code) {
        AlterConfigOp.OpType type = AlterConfigOp.OpType.forId(code);
        if (type == null) {
            throw new Refusal(
                    Errors.INVALID_REQUEST,
                    "There is no operation " + code + "; use set (0), delete (1), append (2) or subtract (3)");
        }
        return switch (type) {
            case SET -> SettingEdit.Operation.SET;
            case DELETE -> SettingEdit.Operation.UNSET;
            case APPEND -> SettingEdit.Operation.APPEND;
            case SUBTRACT -> SettingEdit.Operation.SUBTRACT;
        };
    }

    private static AlterConfigsResourceResponse toResponse(Altered altered) {
        return new AlterConfigsResourceResponse()
                .setResourceType(altered.resource().type())
                .setResourceName(altered.resource().name())
                .setErrorCode(altered.outcome().error().code())
                .setErrorMessage(altered.outcome().message());
    }
}
