package dev.headrace.cluster.command;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.quota.Quota;
import dev.headrace.cluster.quota.Quotas;
import org.apache.kafka.common.protocol.Errors;

/** Replaces the rates of one entity, if they are still as they were when that was decided. */
public record AlterQuota(Quota before, Quota after) implements Command<Outcome> {
    private static final Outcome FULL = new Outcome(
            Errors.POLICY_VIOLATION,
            "The cluster keeps at most " + Quotas.MAX_QUOTAS + " quotas. Delete some, or use a default for many");

    @Override
    public boolean isAdministrative() {
        return true;
    }

    @Override
    public Applied<Outcome> applyTo(ClusterImage image) {
        if (!image.quotas().of(after.entity()).equals(before)) {
            return new Applied<>(image, Outcome.STALE);
        }
        if (before.equals(after)) {
            return new Applied<>(image, Outcome.DONE);
        }
        Quotas next = image.quotas().with(after);
        return next.all().size() > Quotas.MAX_QUOTAS
                ? new Applied<>(image, FULL)
                : new Applied<>(image.withQuotas(next), Outcome.DONE);
    }
}
