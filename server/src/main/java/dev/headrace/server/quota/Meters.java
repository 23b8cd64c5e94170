package dev.headrace.server.quota;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.quota.Direction;
import dev.headrace.cluster.quota.QuotaEntity;
import dev.headrace.cluster.quota.Quotas;
import dev.headrace.cluster.quota.Quotas.Limit;
import dev.headrace.server.metrics.MetricSource;
import dev.headrace.server.metrics.Samples;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The accounts of all clients that a quota covers on this node. Any thread may call it. Only those clients take its
 * lock, for a few field updates each.
 */
public final class Meters implements Cluster.Listener, MetricSource {
    /** Past it, further clients of a default quota share one account, so none escapes. */
    static final int MAX_ACCOUNTS = 20_000;

    /** Clients with longer names share that account too. It bounds the memory. */
    static final int MAX_NAME_CHARS = 256;

    static final long SWEEP_MS = 1_000;

    /** The names are those that stand in for the entity's defaults, and otherwise null. */
    private record Key(
            Limit limit, @Nullable String user, @Nullable String clientId) {}

    private record Waits(LongAdder count, LongAdder totalMs) {}

    private final Map<Key, Account> accounts = new HashMap<>();
    private final Waits produceWaits = new Waits(new LongAdder(), new LongAdder());
    private final Waits fetchWaits = new Waits(new LongAdder(), new LongAdder());
    private long sweptMs = Long.MIN_VALUE / 2;
    private volatile Quotas quotas = Quotas.NONE;

    /** What was owed to a rate that has changed is forgotten, so that a mistaken quota is undone by correcting it. */
    @Override
    @SuppressWarnings("ReferenceEquality") // Images share what did not change.
    public void changed(ClusterImage before, ClusterImage after) {
        Quotas next = after.quotas();
        if (next != quotas) {
            synchronized (this) {
                quotas = next;
                accounts.keySet().removeIf(key -> !next.has(key.limit()));
            }
        }
    }

    Quotas quotas() {
        return quotas;
    }

    /** Returns how long the client must now wait. */
    synchronized long charge(Limit limit, String user, String clientId, int sizeBytes, long nowMs) {
        long waitMs = account(limit, user, clientId, nowMs).charge(sizeBytes, nowMs);
        if (waitMs > 0) {
            waits(limit.direction()).count().increment();
            waits(limit.direction()).totalMs().add(waitMs);
        }
        return waitMs;
    }

    synchronized boolean isInDebt(Limit limit, String user, String clientId, long nowMs) {
        return account(limit, user, clientId, nowMs).charge(0, nowMs) > 0;
    }

    private Account account(Limit limit, String user, String clientId, long nowMs) {
        var own = new Key(
                limit,
                QuotaEntity.DEFAULT.equals(limit.entity().user()) ? user : null,
                QuotaEntity.DEFAULT.equals(limit.entity().clientId()) ? clientId : null);
        Account known = accounts.get(own);
        if (known != null) {
            return known;
        }
        if (nowMs - sweptMs >= SWEEP_MS) {
            sweptMs = nowMs;
            accounts.values().removeIf(account -> account.isSettled(nowMs));
        }
        boolean shares = accounts.size() >= MAX_ACCOUNTS || isLong(own.user()) || isLong(own.clientId());
        return accounts.computeIfAbsent(
                shares ? new Key(limit, null, null) : own, unused -> new Account(limit.bytesPerSecond(), nowMs));
    }

    private static boolean isLong(@Nullable String name) {
        return name != null && name.length() > MAX_NAME_CHARS;
    }

    synchronized int accounts() {
        return accounts.size();
    }

    private Waits waits(Direction direction) {
        return direction == Direction.PRODUCE ? produceWaits : fetchWaits;
    }

    @Override
    public void report(Samples samples) {
        samples.gauge("headrace_quotas", "Quotas that are set", quotas.all().size());
        samples.gauge("headrace_quota_accounts", "Users and client ids whose bytes this node is counting", accounts());
        for (Direction direction : Direction.values()) {
            String label = direction.name().toLowerCase(Locale.ROOT);
            samples.counter(
                    "headrace_quota_throttles_total",
                    "Requests after which a connection had to wait for its quota",
                    waits(direction).count().sum(),
                    "direction",
                    label);
            samples.seconds(
                    "headrace_quota_throttle_seconds_total",
                    "The waits that quotas imposed, summed over connections",
                    TimeUnit.MILLISECONDS.toNanos(waits(direction).totalMs().sum()),
                    "direction",
                    label);
        }
    }
}
