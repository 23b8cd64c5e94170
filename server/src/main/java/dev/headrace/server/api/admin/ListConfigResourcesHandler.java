package dev.headrace.server.api.admin;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.ListConfigResourcesRequestData;
import org.apache.kafka.common.message.ListConfigResourcesResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** ListConfigResources. Only topics, groups and brokers have settings, so Kafka's other types list as empty. */
final class ListConfigResourcesHandler
        implements Handler<ListConfigResourcesRequestData, ListConfigResourcesResponseData> {
    private static final Api<ListConfigResourcesRequestData> API = Api.of(
            ApiKeys.LIST_CONFIG_RESOURCES,
            ListConfigResourcesRequestData.class,
            0,
            1,
            Permission.onCluster(AclOperation.DESCRIBE_CONFIGS));

    private final Cluster cluster;

    ListConfigResourcesHandler(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Api<ListConfigResourcesRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<ListConfigResourcesResponseData> handle(
            ListConfigResourcesRequestData request, Call call) {
        // Version 0 asks for client metrics subscriptions and nothing else.
        List<ConfigResource.Type> types = call.version() == 0
                ? List.of(ConfigResource.Type.CLIENT_METRICS)
                : request.resourceTypes().stream()
                        .map(ConfigResource.Type::forId)
                        .toList();
        var reply = new ListConfigResourcesResponseData();
        if (types.contains(ConfigResource.Type.UNKNOWN)) {
            return CompletableFuture.completedFuture(reply.setErrorCode(Errors.UNSUPPORTED_VERSION.code()));
        }
        ClusterImage image = cluster.image();
        if (types.isEmpty() || types.contains(ConfigResource.Type.GROUP)) {
            image.groups().all().stream()
                    .filter(group -> !group.overrides().isEmpty())
                    .forEach(group -> add(reply, ConfigResource.Type.GROUP, group.groupId()));
        }
        if (types.isEmpty() || types.contains(ConfigResource.Type.BROKER)) {
            image.nodes().forEach(node -> add(reply, ConfigResource.Type.BROKER, Integer.toString(node.id())));
        }
        if (types.isEmpty() || types.contains(ConfigResource.Type.TOPIC)) {
            image.topicsAndViews().forEach(topic -> add(reply, ConfigResource.Type.TOPIC, topic.name()));
        }
        return CompletableFuture.completedFuture(reply);
    }

    private static void add(ListConfigResourcesResponseData reply, ConfigResource.Type type, String name) {
        reply.configResources()
                .add(new ListConfigResourcesResponseData.ConfigResource()
                        .setResourceType(type.id())
                        .setResourceName(name));
    }
}
