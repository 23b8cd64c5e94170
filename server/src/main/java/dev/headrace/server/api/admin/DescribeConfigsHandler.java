package dev.headrace.server.api.admin;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.View;
import dev.headrace.cluster.controller.GroupAdmin;
import dev.headrace.cluster.controller.TopicAdmin;
import dev.headrace.cluster.controller.TopicNames;
import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.GroupConfigs;
import dev.headrace.cluster.settings.Setting;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.cluster.settings.TopicSettings;
import dev.headrace.cluster.settings.ViewSettings;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import dev.headrace.server.api.guards.ConfigGuards;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResourceResult;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsResult;
import org.apache.kafka.common.message.DescribeConfigsResponseData.DescribeConfigsSynonym;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/**
 * DescribeConfigs. A topic or a group has every setting in force for it. The broker with the empty name has the cluster-wide
 * values that were set, and this node's id has all the cluster-wide settings and the node's own.
 */
final class DescribeConfigsHandler implements Handler<DescribeConfigsRequestData, DescribeConfigsResponseData> {
    private static final Api<DescribeConfigsRequestData> API = Api.of(
                    ApiKeys.DESCRIBE_CONFIGS,
                    DescribeConfigsRequestData.class,
                    1,
                    4,
                    Permission.onTopic(AclOperation.DESCRIBE_CONFIGS))
            .guardedBy(ConfigGuards::describe);

    /** A few bytes of request bring kilobytes of reply, so a request can name only this many more than every topic. */
    private static final int MAX_SURPLUS_RESOURCES = 10_000;

    /** Kafka leaves these unset and falls back on a setting in another unit, so it lists no default for them. */
    private static final Set<String> WITHOUT_DEFAULT =
            Set.of("log.retention.ms", "log.roll.ms", "log.flush.interval.ms");

    /** In no catalogue, since nothing can set it. Tools read it to be sure which cluster they are changing. */
    private static final Setting<String> CLUSTER_NAME =
            Setting.ofString("cluster.name", "headrace", "The --cluster-name that the cluster was formed with.");

    /** A setting and the values that it is read from. */
    private record Entry(Setting<?> setting, Settings values, boolean readOnly) {}

    private final Cluster cluster;
    private final Catalogue nodeCatalogue;
    private final Settings nodeSettings;

    DescribeConfigsHandler(Cluster cluster, Catalogue nodeCatalogue, Settings nodeSettings) {
        this.cluster = cluster;
        this.nodeCatalogue = nodeCatalogue;
        this.nodeSettings = nodeSettings;
    }

    @Override
    public Api<DescribeConfigsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<DescribeConfigsResponseData> handle(DescribeConfigsRequestData request, Call call) {
        ClusterImage image = cluster.image();
        boolean malformed = request.resources().stream()
                .anyMatch(
                        resource -> ConfigResource.Type.forId(resource.resourceType()) == ConfigResource.Type.UNKNOWN);
        var reply = new DescribeConfigsResponseData();
        for (DescribeConfigsResource resource : request.resources()) {
            var result = new DescribeConfigsResult()
                    .setResourceType(resource.resourceType())
                    .setResourceName(resource.resourceName());
            List<String> keys = resource.configurationKeys();
            try {
                if (request.resources().size()
                        > image.topics().size() + image.views().all().size() + MAX_SURPLUS_RESOURCES) {
                    throw new Refusal(Errors.INVALID_REQUEST, "Too many resources; split the request");
                }
                if (malformed) {
                    throw new Refusal(
                            Errors.INVALID_REQUEST,
                            "A resource has an unknown type; ask for topics, groups or brokers");
                }
                entriesOf(resource, image)
                        .filter(entry -> keys == null
                                || keys.isEmpty()
                                || keys.contains(entry.setting().name()))
                        .forEach(entry -> result.configs().add(describe(entry, request, resource)));
            } catch (Refusal refusal) {
                result.setErrorCode(refusal.error().code()).setErrorMessage(refusal.getMessage());
            }
            reply.results().add(result);
        }
        return CompletableFuture.completedFuture(reply);
    }

    private Stream<Entry> entriesOf(DescribeConfigsResource resource, ClusterImage image) {
        String name = resource.resourceName();
        if (resource.resourceType() == ConfigResource.Type.TOPIC.id()) {
            TopicNames.check(name);
            View view = image.views().find(name);
            if (view != null) {
                Settings ofView = ViewSettings.of(view, image);
                return ViewSettings.CATALOGUE.all().stream().map(setting -> new Entry(setting, ofView, true));
            }
            Settings values = image.settingsOf(TopicAdmin.existing(image, name));
            return TopicSettings.CATALOGUE.all().stream().map(setting -> new Entry(setting, values, false));
        }
        if (resource.resourceType() == ConfigResource.Type.GROUP.id()) {
            GroupAdmin.checkId(name);
            Settings values = image.settingsOf(image.groups().of(name));
            return GroupConfigs.CATALOGUE.all().stream().map(setting -> new Entry(setting, values, false));
        }
        if (resource.resourceType() != ConfigResource.Type.BROKER.id()) {
            throw ConfigCodes.unsupportedResource(resource.resourceType());
        }
        Stream<Entry> clusterWide = ClusterSettings.CATALOGUE.all().stream()
                .map(setting ->
                        new Entry(setting, image.settings(), setting.effect() == Setting.Effect.FIXED_AT_FORMING));
        if (name.isEmpty()) {
            return clusterWide.filter(entry ->
                    image.settings().given().containsKey(entry.setting().name()));
        }
        if (!name.equals(Integer.toString(cluster.localNodeId()))) {
            throw new Refusal(
                    Errors.INVALID_REQUEST,
                    "This is node " + cluster.localNodeId() + ", not " + Text.quote(name)
                            + "; ask that node, or use the empty name for the cluster-wide settings");
        }
        var clusterName =
                new Entry(CLUSTER_NAME, Settings.ofNode(Map.of(CLUSTER_NAME.name(), image.clusterName())), true);
        return Stream.concat(
                Stream.concat(clusterWide, Stream.of(clusterName)),
                nodeCatalogue.all().stream().map(setting -> new Entry(setting, nodeSettings, true)));
    }

    private static DescribeConfigsResourceResult describe(
            Entry entry, DescribeConfigsRequestData request, DescribeConfigsResource resource) {
        Setting<?> setting = entry.setting();
        List<Settings.Origin> origins = entry.values().origins(setting);
        boolean secret = setting.type() == Setting.Type.PASSWORD;
        var described = new DescribeConfigsResourceResult()
                .setName(setting.name())
                .setValue(secret ? null : entry.values().text(setting))
                .setIsSensitive(secret)
                .setReadOnly(entry.readOnly())
                .setConfigSource(ConfigCodes.of(origins.get(0).source()))
                .setConfigType(ConfigCodes.of(setting.type()))
                .setDocumentation(request.includeDocumentation() ? setting.explanation() : null);
        if (request.includeSynonyms()) {
            for (Settings.Origin origin : origins) {
                if (origin.source() == Settings.Source.DEFAULT && !listsDefault(resource, setting, origin)) {
                    continue;
                }
                described
                        .synonyms()
                        .add(new DescribeConfigsSynonym()
                                .setName(origin.name())
                                .setValue(secret ? null : origin.text())
                                .setSource(ConfigCodes.of(origin.source())));
            }
        }
        return described;
    }

    /** A default is a synonym only as the value of a broker's setting. */
    private static boolean listsDefault(DescribeConfigsResource resource, Setting<?> setting, Settings.Origin origin) {
        boolean ofBroker = resource.resourceType() != ConfigResource.Type.BROKER.id()
                ? TopicSettings.clusterDefaultOf(setting) != null
                : !resource.resourceName().isEmpty();
        return ofBroker && !WITHOUT_DEFAULT.contains(origin.name());
    }
}
