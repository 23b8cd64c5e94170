package dev.headrace.cluster.quota;

import org.jspecify.annotations.Nullable;

/** The rates of one entity, on each node. Where one is null, a less specific quota applies. */
public record Quota(
        QuotaEntity entity,
        @Nullable Long produceBytesPerSecond,
        @Nullable Long fetchBytesPerSecond) {
    public static Quota none(QuotaEntity entity) {
        return new Quota(entity, null, null);
    }

    public boolean isEmpty() {
        return produceBytesPerSecond == null && fetchBytesPerSecond == null;
    }

    public @Nullable Long bytesPerSecond(Direction direction) {
        return direction == Direction.PRODUCE ? produceBytesPerSecond : fetchBytesPerSecond;
    }

    public Quota with(Direction direction, @Nullable Long bytesPerSecond) {
        return direction == Direction.PRODUCE
                ? new Quota(entity, bytesPerSecond, fetchBytesPerSecond)
                : new Quota(entity, produceBytesPerSecond, bytesPerSecond);
    }
}
