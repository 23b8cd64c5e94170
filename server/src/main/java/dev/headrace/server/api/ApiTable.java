package dev.headrace.server.api;

import dev.headrace.server.quota.Meters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.ApiKeys;
import org.jspecify.annotations.Nullable;

/** Every Kafka API that this node serves. Any thread may use it. */
public final class ApiTable {
    private final Map<ApiKeys, Handler<?, ?>> handlers = new EnumMap<>(ApiKeys.class);
    private final PipelinedHandler<?> produce;
    private final ApiVersionsHandler apiVersions;
    private final Meters meters = new Meters();

    public ApiTable(
            PipelinedHandler<?> produce,
            List<Handler<?, ?>> others,
            Gatekeeper gatekeeper,
            String clusterId,
            int nodeId) {
        var apis = new ArrayList<Api<?>>(List.of(produce.api(), ApiVersionsHandler.API));
        others.forEach(handler -> apis.add(handler.api()));
        apis.sort(Comparator.comparingInt(api -> api.key().id));
        for (Api<?> api : apis) {
            Gatekeeper.requireEnforceable(api);
            if (Permission.administers(api.permission()) && api.actions().isEmpty()) {
                throw new IllegalArgumentException(api.key() + " administers, but names no action for the audit log");
            }
        }
        this.produce = produce;
        this.apiVersions = new ApiVersionsHandler(apis, clusterId, nodeId, gatekeeper.images());
        handlers.put(ApiKeys.API_VERSIONS, apiVersions);
        for (Handler<?, ?> handler : others) {
            if (handlers.put(handler.api().key(), gatekeeper.before(handler)) != null) {
                throw new IllegalArgumentException(
                        "Two handlers serve " + handler.api().key());
            }
        }
    }

    /** What Produce and Fetch are counted on. It knows of no quota until it is subscribed to the cluster. */
    public Meters meters() {
        return meters;
    }

    public PipelinedHandler<?> produce() {
        return produce;
    }

    public ApiVersionsHandler apiVersions() {
        return apiVersions;
    }

    /** The handler of any API but Produce, or null if it is not served. */
    public @Nullable Handler<?, ?> handler(ApiKeys key) {
        return handlers.get(key);
    }
}
