package dev.headrace.client;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The member's claims, and the calls that change them. It belongs to the application's thread, which lends it to the
 * call pool for one partition at a time.
 *
 * <p>A claim or release that got no verdict may still take effect. Were the member to adopt such a claim, a late release
 * could take it away unseen, or the claim's offset could be the wrong one. So its partition is <em>unsettled</em>: whatever
 * the member holds there is released before it claims again, and a new token makes late calls harmless.
 */
final class Claims {
    private static final Logger LOG = LoggerFactory.getLogger(Claims.class);

    private final Coordinator coordinator;
    private final Session session;
    private final Calls calls;
    private final String memberId;
    private final Map<TopicPartition, Holding> held = new ConcurrentHashMap<>();
    private final Set<TopicPartition> unsettled = ConcurrentHashMap.newKeySet();
    /** Tokens that are known to be over, though the list may still show them. */
    private final Map<TopicPartition, Long> released = new ConcurrentHashMap<>();

    private final AtomicLong revision = new AtomicLong();

    Claims(Coordinator coordinator, Session session, Calls calls, String memberId) {
        this.coordinator = coordinator;
        this.session = session;
        this.calls = calls;
        this.memberId = memberId;
    }

    /** Any thread may call this. */
    @Nullable
    Holding get(TopicPartition partition) {
        return held.get(partition);
    }

    List<Holding> all() {
        return held.values().stream()
                .sorted(Comparator.comparing(Holding::partition, Partitions.ORDER))
                .toList();
    }

    /** Rises whenever a holding comes, goes or is changed. */
    long revision() {
        return revision.get();
    }

    void changed() {
        revision.incrementAndGet();
    }

    Claim claim(TopicPartition partition, OptionalLong offset) {
        return settling(
                partition,
                () -> calls.until(
                        calls.deadlineMs(), "claim " + partition, timeoutMs -> attempt(partition, offset, timeoutMs)));
    }

    /** Makes one attempt at each, and returns the failures. */
    Map<TopicPartition, RuntimeException> tryToClaim(List<TopicPartition> partitions) {
        return calls.forEach(
                partitions, each -> settling(each, () -> attempt(each, OptionalLong.empty(), Calls.ATTEMPT_MS)));
    }

    private Claim settling(TopicPartition partition, Supplier<Claim> claiming) {
        try {
            return claiming.get();
        } catch (UnansweredException | TimeoutException | InterruptException noVerdict) {
            unsettled.add(partition);
            throw noVerdict;
        }
    }

    private Claim attempt(TopicPartition partition, OptionalLong offset, long timeoutMs) {
        try {
            if (unsettled.contains(partition)) {
                long token = coordinator
                        .claim(partition, OptionalLong.empty(), timeoutMs)
                        .claim()
                        .token();
                if (!release(partition, token, timeoutMs)) {
                    throw new UnansweredException("An earlier claim on " + partition + " is not yet released.");
                }
            }
            Coordinator.Grant grant = coordinator.claim(partition, offset, timeoutMs);
            if (grant.session() != session.snapshot().session()) {
                throw new UnansweredException("The member's new session has not had a heartbeat yet.");
            }
            hold(grant.claim(), grant.session());
            return grant.claim();
        } catch (ClaimedGroupException e) {
            if (e.code().equals(Coordinator.UNKNOWN_MEMBER)) {
                throw new UnansweredException("The member's session has ended, and it has not registered again.", e);
            }
            throw e;
        }
    }

    /** Replaces any earlier holding of the partition. */
    Holding hold(Claim claim, long inSession) {
        var holding = new Holding(claim, inSession, session.heartbeatsSent());
        held.put(claim.partition(), holding);
        changed();
        return holding;
    }

    /** Ends a holding here. If the coordinator still has it, it is a stray. Returns false if it had gone already. */
    boolean drop(Holding holding) {
        if (!held.remove(holding.partition(), holding)) {
            return false;
        }
        if (holding.session == session.snapshot().session()) {
            unsettled.add(holding.partition());
        }
        changed();
        return true;
    }

    void release(Holding holding) {
        drop(holding);
        calls.until(
                calls.deadlineMs(),
                "release " + holding.partition(),
                timeoutMs -> release(holding.partition(), holding.claim.token(), timeoutMs));
    }

    /** Returns false if the token was stale, in which case a seek may have left the member a newer one. */
    private boolean release(TopicPartition partition, long token, long timeoutMs) {
        boolean done = true;
        try {
            coordinator.release(partition, token, timeoutMs);
            unsettled.remove(partition);
        } catch (ClaimedGroupException e) {
            if (!e.code().equals(StaleClaimException.CODE)) {
                throw e;
            }
            done = false;
        }
        released.put(partition, token);
        return done;
    }

    /** The partitions that the coordinator counts as this member's, though the member does not. */
    List<TopicPartition> strays(Partitions partitions) {
        List<TopicPartition> strays = new ArrayList<>();
        partitions.listings().forEach((partition, listing) -> {
            if (listing.isHeldBy(memberId)
                    && !held.containsKey(partition)
                    && listing.token() > released.getOrDefault(partition, Coordinator.Listing.NO_TOKEN)) {
                strays.add(partition);
            }
        });
        return strays;
    }

    /** Makes one attempt at each, and returns the failures. */
    Map<TopicPartition, RuntimeException> tryToRelease(List<TopicPartition> strays, Partitions partitions) {
        unsettled.addAll(strays);
        return calls.forEach(strays, each -> release(each, partitions.tokenOf(each), Calls.ATTEMPT_MS));
    }

    /** Commits all that can be, and then throws for the rest. */
    void commit(Map<Claim, Long> offsets) {
        long deadlineMs = calls.deadlineMs();
        Map<Claim, RuntimeException> failures =
                calls.forEach(offsets.keySet(), claim -> commit(claim, requireNonNull(offsets.get(claim)), deadlineMs));
        for (RuntimeException failure : failures.values()) {
            if (!(failure instanceof ClaimedGroupException refusal
                    && refusal.code().equals(StaleClaimException.CODE))) {
                throw failure;
            }
        }
        if (!failures.isEmpty()) {
            String first = String.valueOf(failures.values().iterator().next().getMessage());
            String others = failures.size() == 1 ? "" : " So it is with " + (failures.size() - 1) + " more.";
            throw new StaleClaimException(first + others, failures.keySet());
        }
    }

    private void commit(Claim claim, long offset, long deadlineMs) {
        Holding holding = held.get(claim.partition());
        if (holding == null
                || holding.claim.token() != claim.token()
                || session.snapshot().hasEnded(holding)) {
            throw new StaleClaimException(
                    "The claim on " + claim.partition() + " with token " + claim.token()
                            + " has been lost, released or moved, so nothing was committed for it.",
                    Set.of(claim));
        }
        holding.committedOffset = Holding.UNKNOWN_OFFSET;
        try {
            holding.committedOffset = calls.until(deadlineMs, "commit " + claim.partition(), timeoutMs -> {
                coordinator.commit(claim, offset, timeoutMs);
                return offset;
            });
        } catch (ClaimedGroupException e) {
            if (e.code().equals(StaleClaimException.CODE)) {
                LOG.debug("The token of {} is stale, so it is not read until a heartbeat tells why", claim, e);
                holding.refused = true;
                changed();
            }
            throw e;
        }
    }
}
