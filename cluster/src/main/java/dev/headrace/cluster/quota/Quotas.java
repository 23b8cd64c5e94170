package dev.headrace.cluster.quota;

import static dev.headrace.cluster.quota.QuotaEntity.DEFAULT;

import dev.headrace.cluster.SharedTree;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All of a cluster's quotas. It is immutable. */
public final class Quotas {
    public static final int MAX_QUOTAS = 10_000;
    public static final Quotas NONE = new Quotas(SharedTree.empty());

    /** The one rate that holds a client in one direction, and the entity that it comes from. */
    public record Limit(Direction direction, QuotaEntity entity, long bytesPerSecond) {}

    private final SharedTree<QuotaEntity, Quota> byEntity;

    private Quotas(SharedTree<QuotaEntity, Quota> byEntity) {
        this.byEntity = byEntity;
    }

    public boolean isEmpty() {
        return byEntity.size() == 0;
    }

    /** By user, then by client id. */
    public Collection<Quota> all() {
        return byEntity.values();
    }

    /** It is empty if none is set. */
    public Quota of(QuotaEntity entity) {
        Quota quota = byEntity.get(entity);
        return quota == null ? Quota.none(entity) : quota;
    }

    /** An empty quota removes its entity. */
    public Quotas with(Quota quota) {
        return new Quotas(quota.isEmpty() ? byEntity.without(quota.entity()) : byEntity.with(quota.entity(), quota));
    }

    /** By Kafka's precedence (KIP-55), which is decided for each direction on its own. */
    public @Nullable Limit limit(Direction direction, String user, String clientId) {
        if (isEmpty()) {
            return null;
        }
        for (QuotaEntity entity : List.of(
                new QuotaEntity(user, clientId),
                new QuotaEntity(user, DEFAULT),
                new QuotaEntity(user, null),
                new QuotaEntity(DEFAULT, clientId),
                new QuotaEntity(DEFAULT, DEFAULT),
                new QuotaEntity(DEFAULT, null),
                new QuotaEntity(null, clientId),
                new QuotaEntity(null, DEFAULT))) {
            Long rate = of(entity).bytesPerSecond(direction);
            if (rate != null) {
                return new Limit(direction, entity, rate);
            }
        }
        return null;
    }

    public boolean has(Limit limit) {
        Long rate = of(limit.entity()).bytesPerSecond(limit.direction());
        return rate != null && rate == limit.bytesPerSecond();
    }
}
