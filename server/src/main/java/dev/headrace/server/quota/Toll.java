package dev.headrace.server.quota;

import dev.headrace.cluster.quota.Direction;
import dev.headrace.cluster.quota.Quotas;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import org.apache.kafka.common.protocol.Errors;

/** Holds calls over HTTP to their quotas. The one that overdraws is served, and the next are refused. Threads share it. */
public record Toll(Meters meters, Scheduler clock) {
    /** Throws a {@link Refusal} while the caller is in debt. */
    public void admit(Direction direction, String user, String clientId) {
        Quotas.Limit limit = meters.quotas().limit(direction, user, clientId);
        if (limit != null && meters.isInDebt(limit, user, clientId, clock.monotonicMs())) {
            throw new Refusal(
                    Errors.THROTTLING_QUOTA_EXCEEDED,
                    "The quota of " + limit.bytesPerSecond()
                            + " bytes a second is used up, so nothing was done. Try again later.");
        }
    }

    public void charge(Direction direction, String user, String clientId, int sizeBytes) {
        Quotas.Limit limit = meters.quotas().limit(direction, user, clientId);
        if (limit != null) {
            meters.charge(limit, user, clientId, sizeBytes, clock.monotonicMs());
        }
    }
}
