package dev.headrace.server.api.admin;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.apache.kafka.common.quota.ClientQuotaEntity.IP;
import static org.apache.kafka.common.requests.DescribeClientQuotasRequest.MATCH_TYPE_DEFAULT;
import static org.apache.kafka.common.requests.DescribeClientQuotasRequest.MATCH_TYPE_EXACT;
import static org.apache.kafka.common.requests.DescribeClientQuotasRequest.MATCH_TYPE_SPECIFIED;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.quota.Direction;
import dev.headrace.cluster.quota.Quota;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.server.api.Api;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import dev.headrace.server.api.Permission;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.message.DescribeClientQuotasRequestData;
import org.apache.kafka.common.message.DescribeClientQuotasRequestData.ComponentData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData.EntityData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData.EntryData;
import org.apache.kafka.common.message.DescribeClientQuotasResponseData.ValueData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.jspecify.annotations.Nullable;

/** DescribeClientQuotas. A filter by address is valid and finds nothing. */
final class DescribeClientQuotasHandler
        implements Handler<DescribeClientQuotasRequestData, DescribeClientQuotasResponseData> {
    private static final Api<DescribeClientQuotasRequestData> API = Api.of(
            ApiKeys.DESCRIBE_CLIENT_QUOTAS,
            DescribeClientQuotasRequestData.class,
            0,
            1,
            Permission.onCluster(AclOperation.DESCRIBE_CONFIGS));

    private final Cluster cluster;

    DescribeClientQuotasHandler(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Api<DescribeClientQuotasRequestData> api() {
        return API;
    }

    @Override
    public CompletableFuture<DescribeClientQuotasResponseData> handle(
            DescribeClientQuotasRequestData request, Call call) {
        var reply = new DescribeClientQuotasResponseData();
        try {
            check(request.components());
        } catch (Refusal refusal) {
            return completedFuture(reply.setErrorCode(refusal.error().code())
                    .setErrorMessage(refusal.getMessage())
                    .setEntries(null));
        }
        return completedFuture(reply.setEntries(cluster.image().quotas().all().stream()
                .filter(quota -> matches(request, quota.entity().parts()))
                .map(DescribeClientQuotasHandler::entry)
                .toList()));
    }

    private static void check(List<ComponentData> filter) {
        Set<String> types = new HashSet<>();
        for (ComponentData component : filter) {
            String type = component.entityType();
            if (!ClientQuotaEntity.isValidEntityType(type)) {
                throw new Refusal(
                        type.isEmpty() ? Errors.INVALID_REQUEST : Errors.UNSUPPORTED_VERSION,
                        "There are no quotas by " + Text.quote(type) + ". Filter by user or client-id");
            }
            if (!types.add(type)) {
                throw new Refusal(Errors.INVALID_REQUEST, "The filter has " + type + " twice; give it once");
            }
            boolean wellFormed = component.match() == null
                    ? component.matchType() == MATCH_TYPE_DEFAULT || component.matchType() == MATCH_TYPE_SPECIFIED
                    : component.matchType() == MATCH_TYPE_EXACT;
            if (!wellFormed) {
                throw new Refusal(
                        Errors.INVALID_REQUEST,
                        "Match the " + type + " exactly (0) with a name, or by default (1) or any (2) without one");
            }
        }
        if (types.contains(IP) && types.size() > 1) {
            throw new Refusal(Errors.INVALID_REQUEST, "A filter by ip cannot also have a user or client-id");
        }
    }

    private static boolean matches(DescribeClientQuotasRequestData request, Map<String, @Nullable String> parts) {
        return (!request.strict() || parts.size() == request.components().size())
                && request.components().stream()
                        .allMatch(component -> parts.containsKey(component.entityType())
                                && (component.matchType() == MATCH_TYPE_SPECIFIED
                                        || Objects.equals(component.match(), parts.get(component.entityType()))));
    }

    private static EntryData entry(Quota quota) {
        var entry = new EntryData();
        quota.entity()
                .parts()
                .forEach((type, name) ->
                        entry.entity().add(new EntityData().setEntityType(type).setEntityName(name)));
        for (Direction direction : Direction.values()) {
            Long rate = quota.bytesPerSecond(direction);
            if (rate != null) {
                entry.values().add(new ValueData().setKey(direction.key()).setValue(rate.doubleValue()));
            }
        }
        return entry;
    }
}
