package dev.headrace.server.api;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData.ApiVersion;
import org.apache.kafka.common.message.ApiVersionsResponseData.FinalizedFeatureKey;
import org.apache.kafka.common.message.ApiVersionsResponseData.SupportedFeatureKey;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** Lists exactly what the handlers declare. */
public final class ApiVersionsHandler implements Handler<ApiVersionsRequestData, ApiVersionsResponseData> {
    static final Api<ApiVersionsRequestData> API =
            Api.of(ApiKeys.API_VERSIONS, ApiVersionsRequestData.class, 0, 5, Permission.ANYONE);

    private static final Pattern SOFTWARE_LABEL = Pattern.compile("[a-zA-Z0-9]([a-zA-Z0-9.-]*[a-zA-Z0-9])?");
    private static final short FIRST_VERSION_WITH_SOFTWARE = 3;
    private static final int NO_NODE = -1;
    private static final String TRANSACTION_VERSION = "transaction.version";
    /** The level of KIP-890. */
    private static final short EPOCH_PER_TRANSACTION = 2;

    private final List<Api<?>> apis;
    private final String clusterId;
    private final int nodeId;
    private final Supplier<ClusterImage> images;

    ApiVersionsHandler(List<Api<?>> apis, String clusterId, int nodeId, Supplier<ClusterImage> images) {
        this.apis = List.copyOf(apis);
        this.clusterId = clusterId;
        this.nodeId = nodeId;
        this.images = images;
    }

    @Override
    public Api<ApiVersionsRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<ApiVersionsResponseData> handle(ApiVersionsRequestData request, Call call) {
        Errors error = check(request, call.version());
        var reply = new ApiVersionsResponseData().setErrorCode(error.code());
        if (error == Errors.NONE) {
            apis.forEach(api -> reply.apiKeys().add(advertised(api)));
            announceFeatures(reply);
        }
        return CompletableFuture.completedFuture(reply);
    }

    /** The reply, to be sent as version 0, that tells a newer client which version to ask again with. */
    public ApiVersionsResponseData unsupportedVersion() {
        var reply = new ApiVersionsResponseData().setErrorCode(Errors.UNSUPPORTED_VERSION.code());
        reply.apiKeys().add(advertised(API));
        return reply;
    }

    private Errors check(ApiVersionsRequestData request, short version) {
        if (version >= FIRST_VERSION_WITH_SOFTWARE
                && !(SOFTWARE_LABEL.matcher(request.clientSoftwareName()).matches()
                        && SOFTWARE_LABEL
                                .matcher(request.clientSoftwareVersion())
                                .matches())) {
            return Errors.INVALID_REQUEST;
        }
        // KIP-1242: a client says whom it means to reach, in case the address now belongs to another node.
        if ((request.clusterId() == null) != (request.nodeId() == NO_NODE)) {
            return Errors.INVALID_REQUEST;
        }
        if (request.clusterId() != null && (!clusterId.equals(request.clusterId()) || !standsFor(request.nodeId()))) {
            return Errors.REBOOTSTRAP_REQUIRED;
        }
        return Errors.NONE;
    }

    /**
     * A node that lost its disk comes back at its address under a new id. Sending its clients to their bootstrap servers
     * would strand those whose servers have left the cluster since; here they learn the new id from their next metadata.
     */
    private boolean standsFor(int expectedId) {
        ClusterImage image = images.get();
        ClusterNode expected = image.node(expectedId);
        return expectedId == nodeId || (expected == null ? image.departure(expectedId) != null : expected.isDead());
    }

    /** The level never changes, so neither does its epoch. A client that ignores it uses the older protocol. */
    private static void announceFeatures(ApiVersionsResponseData reply) {
        reply.supportedFeatures()
                .add(new SupportedFeatureKey()
                        .setName(TRANSACTION_VERSION)
                        .setMinVersion(EPOCH_PER_TRANSACTION)
                        .setMaxVersion(EPOCH_PER_TRANSACTION));
        reply.setFinalizedFeaturesEpoch(1)
                .finalizedFeatures()
                .add(new FinalizedFeatureKey()
                        .setName(TRANSACTION_VERSION)
                        .setMinVersionLevel(EPOCH_PER_TRANSACTION)
                        .setMaxVersionLevel(EPOCH_PER_TRANSACTION));
    }

    private static ApiVersion advertised(Api<?> api) {
        // librdkafka compresses only for a broker that lists Produce from version 0 (KAFKA-18659).
        short minVersion = api.key() == ApiKeys.PRODUCE ? 0 : api.minVersion();
        return new ApiVersion()
                .setApiKey(api.key().id)
                .setMinVersion(minVersion)
                .setMaxVersion(api.maxVersion());
    }
}
