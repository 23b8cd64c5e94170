package dev.headrace.server.api.admin;

import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.controller.SettingEdit;
import dev.headrace.cluster.controller.SettingsAdmin;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.admin.Alterations.Alteration;
import dev.headrace.server.api.admin.Alterations.Altered;
import dev.headrace.server.api.guards.ConfigGuards;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterConfigsRequestData.AlterConfigsResource;
import org.apache.kafka.common.message.AlterConfigsResponseData;
import org.apache.kafka.common.message.AlterConfigsResponseData.AlterConfigsResourceResponse;
import org.apache.kafka.common.protocol.ApiKeys;

/** AlterConfigs, which replaces all of a resource's settings: those that it leaves out go back to their defaults. */
final class AlterConfigsHandler implements Handler<AlterConfigsRequestData, AlterConfigsResponseData> {
    private static final Api<AlterConfigsRequestData> API = Api.of(
                    ApiKeys.ALTER_CONFIGS,
                    AlterConfigsRequestData.class,
                    0,
                    2,
                    Permission.onTopic(AclOperation.ALTER_CONFIGS))
            .guardedBy(ConfigGuards::replace)
            .auditedAs(SettingsAdmin.ALTER_TOPIC, SettingsAdmin.ALTER_GROUP, SettingsAdmin.ALTER_CLUSTER);

    private final Alterations alterations;
    private final Audit audit;

    AlterConfigsHandler(Alterations alterations, Audit audit) {
        this.alterations = alterations;
        this.audit = audit;
    }

    @Override
    public Api<AlterConfigsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<AlterConfigsResponseData> handle(AlterConfigsRequestData request, Call call) {
        List<Alteration> asked = request.resources().stream()
                .map(resource -> new Alteration(
                        new Alterations.Resource(resource.resourceType(), resource.resourceName()),
                        () -> editsOf(resource)))
                .toList();
        return alterations
                .apply(asked, SettingsAdmin.Others.UNSET, audit.as(call.actor(), request.validateOnly()))
                .thenApply(results -> new AlterConfigsResponseData()
                        .setResponses(results.stream()
                                .map(AlterConfigsHandler::toResponse)
                                .toList()));
    }

    private static List<SettingEdit> editsOf(AlterConfigsResource resource) {
        return resource.configs().stream()
                .map(config -> SettingEdit.set(config.name(), config.value()))
                .toList();
    }

    private static AlterConfigsResourceResponse toResponse(Altered altered) {
        return new AlterConfigsResourceResponse()
                .setResourceType(altered.resource().type())
                .setResourceName(altered.resource().name())
                .setErrorCode(altered.outcome().error().code())
                .setErrorMessage(altered.outcome().message());
    }
}
