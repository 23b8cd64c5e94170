package dev.headrace.server.quota;

import dev.headrace.cluster.quota.Direction;
import dev.headrace.cluster.quota.Quotas.Limit;
import dev.headrace.protocol.Scheduler;
import dev.headrace.server.flow.Balance;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.jspecify.annotations.Nullable;

/**
 * Holds one connection to its quotas as KIP-219 has it: the request that overdraws is served, its reply says how long
 * to wait, and no request is read for that long, whether or not the client understands. A wait is fixed when it begins,
 * so connections that share an account take turns. The connection's event loop owns it.
 */
public final class Throttle {
    /** How soon a waiting connection notices that its quota has changed. */
    public static final long LOOK_AGAIN_MS = 250;

    private record Hold(Limit limit, String user, String clientId, long untilMs) {}

    private final Meters meters;
    private final Scheduler loop;
    private @Nullable Hold hold;
    private boolean timerSet;
    private boolean hasFetched;

    // Those of the last Fetch, which runs alone.
    private String fetchUser = "";
    private String fetchClientId = "";

    public Throttle(Meters meters, Scheduler loop) {
        this.meters = meters;
        this.loop = loop;
    }

    /** Charges a Produce as it starts, and not at its reply, so that pipelining gains nothing. */
    public void produce(String user, String clientId, int sizeBytes) {
        Limit limit = meters.quotas().limit(Direction.PRODUCE, user, clientId);
        if (limit != null) {
            charge(limit, user, clientId, sizeBytes);
        }
    }

    /**
     * Cuts a Fetch down to what the rate allows at once, so that a wait is short. Returns false if it is to get an
     * empty reply instead: a new connection has not waited its turn, and reconnecting must not jump the queue.
     */
    public boolean admit(FetchRequestData request, String user, String clientId) {
        boolean first = !hasFetched;
        hasFetched = true;
        fetchUser = user;
        fetchClientId = clientId;
        Limit limit = meters.quotas().limit(Direction.FETCH, user, clientId);
        if (limit == null) {
            return true;
        }
        request.setMaxBytes(
                (int) Math.min(request.maxBytes(), Balance.bytesIn(Balance.MAX_CREDIT_MS, limit.bytesPerSecond())));
        return !first || !meters.isInDebt(limit, user, clientId, loop.monotonicMs());
    }

    /** Charges the reply to a Fetch, and writes the wait into it or into the reply to a Produce. */
    public void beforeSending(ApiMessage reply, short version) {
        if (reply instanceof ProduceResponseData produced) {
            produced.setThrottleTimeMs(waitMs());
        } else if (reply instanceof FetchResponseData fetched) {
            Limit limit = meters.quotas().limit(Direction.FETCH, fetchUser, fetchClientId);
            if (limit != null) {
                charge(limit, fetchUser, fetchClientId, fetched.size(new ObjectSerializationCache(), version));
                fetched.setThrottleTimeMs(waitMs());
            }
        }
    }

    /** Whether the next request must stay unread. If so, {@code lookAgain} runs on the loop when that may be over. */
    public boolean holds(Runnable lookAgain) {
        int waitMs = waitMs();
        if (waitMs > 0 && !timerSet) {
            timerSet = true;
            loop.schedule(Math.min(waitMs, LOOK_AGAIN_MS), () -> {
                timerSet = false;
                lookAgain.run();
            });
        }
        return waitMs > 0;
    }

    private void charge(Limit limit, String user, String clientId, int sizeBytes) {
        long nowMs = loop.monotonicMs();
        long waitMs = meters.charge(limit, user, clientId, sizeBytes, nowMs);
        if (waitMs > 0) {
            hold = new Hold(limit, user, clientId, nowMs + waitMs);
        }
    }

    private int waitMs() {
        Hold held = hold;
        if (held == null) {
            return 0;
        }
        long leftMs = held.untilMs() - loop.monotonicMs();
        Limit current = meters.quotas().limit(held.limit().direction(), held.user(), held.clientId());
        if (leftMs <= 0 || !held.limit().equals(current)) {
            hold = null;
            return 0;
        }
        return (int) Math.min(leftMs, Integer.MAX_VALUE);
    }
}
