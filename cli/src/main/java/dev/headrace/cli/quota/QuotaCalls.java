package dev.headrace.cli.quota;

import dev.headrace.cli.remote.Connection;
import dev.headrace.cluster.quota.Direction;
import dev.headrace.cluster.quota.Quota;
import dev.headrace.cluster.quota.QuotaEntity;
import dev.headrace.cluster.quota.Quotas;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterClientQuotasOptions;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.jspecify.annotations.Nullable;

/** Reads and changes quotas through Kafka's APIs. */
final class QuotaCalls {
    /** A quota in JSON. The entity is in Kafka's form, where a null name is the default. */
    record Shown(
            Map<String, @Nullable String> entity,
            @Nullable Long produceBytesPerSecond,
            @Nullable Long fetchBytesPerSecond) {
        static Shown of(Quota quota) {
            return new Shown(quota.entity().parts(), quota.produceBytesPerSecond(), quota.fetchBytesPerSecond());
        }
    }

    record Changed(Shown quota, boolean dryRun) {}

    private QuotaCalls() {}

    static Quotas read(Connection connection) {
        var described = Connection.await(
                connection.admin().describeClientQuotas(ClientQuotaFilter.all()).entities());
        Quotas quotas = Quotas.NONE;
        for (var entry : described.entrySet()) {
            Quota quota = Quota.none(QuotaEntity.of(entry.getKey().entries()));
            for (Direction direction : Direction.values()) {
                Double rate = entry.getValue().get(direction.key());
                quota = quota.with(direction, rate == null ? null : rate.longValue());
            }
            quotas = quotas.with(quota);
        }
        return quotas;
    }

    /** Leaves the other direction alone. */
    static void write(Connection connection, Quota quota, Collection<Direction> directions, boolean dryRun) {
        List<ClientQuotaAlteration.Op> ops = new ArrayList<>();
        for (Direction direction : directions) {
            Long rate = quota.bytesPerSecond(direction);
            ops.add(new ClientQuotaAlteration.Op(direction.key(), rate == null ? null : rate.doubleValue()));
        }
        var alteration =
                new ClientQuotaAlteration(new ClientQuotaEntity(quota.entity().parts()), ops);
        Connection.await(connection
                .admin()
                .alterClientQuotas(List.of(alteration), new AlterClientQuotasOptions().validateOnly(dryRun))
                .all());
    }
}
