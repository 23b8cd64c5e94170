package dev.headrace.client;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The calls that a member makes by itself while it polls: claiming what its rule has chosen, and releasing strays. Each
 * round is a few single attempts, so that an absent coordinator does not keep a poll from returning records.
 */
final class Errands {
    private static final Logger LOG = LoggerFactory.getLogger(Errands.class);
    private static final long AFTER_NO_ANSWER_MS = 500;
    private static final long AFTER_REFUSAL_MS = 5_000;

    private final Claims claims;
    private final Clock clock;
    private final String memberId;
    private final Map<TopicPartition, Long> notBeforeMs = new HashMap<>();
    private Set<TopicPartition> chosen = Set.of();
    private long dueMs = Long.MIN_VALUE;

    Errands(Claims claims, Clock clock, String memberId) {
        this.claims = claims;
        this.clock = clock;
        this.memberId = memberId;
    }

    void choose(Set<TopicPartition> partitions) {
        chosen = Set.copyOf(partitions);
    }

    boolean isChosen(TopicPartition partition) {
        return chosen.contains(partition);
    }

    /** The list or the holdings have changed, so there may be more to do. */
    void lookAgain() {
        dueMs = Long.MIN_VALUE;
    }

    boolean areDue() {
        return clock.nowMs() >= dueMs;
    }

    void runRound(Partitions partitions) {
        long nowMs = clock.nowMs();
        notBeforeMs.values().removeIf(ms -> ms <= nowMs);
        List<TopicPartition> toRelease = round(claims.strays(partitions).stream());
        List<TopicPartition> toClaim = round(chosen.stream().filter(each -> canClaim(each, partitions)));
        if (!toRelease.isEmpty()) {
            claims.tryToRelease(toRelease, partitions).forEach(this::failed);
        } else if (!toClaim.isEmpty()) {
            claims.tryToClaim(toClaim).forEach(this::failed);
        } else {
            dueMs = notBeforeMs.values().stream().min(Long::compare).orElse(Long.MAX_VALUE);
        }
    }

    private boolean canClaim(TopicPartition partition, Partitions partitions) {
        Coordinator.Listing listing = partitions.listings().get(partition);
        return partitions.view().state() == GroupView.State.OPEN
                && listing != null
                && claims.get(partition) == null
                && listing.partition().readable()
                && (listing.partition().holder().isEmpty() || listing.isHeldBy(memberId));
    }

    private List<TopicPartition> round(Stream<TopicPartition> candidates) {
        return candidates
                .filter(each -> !notBeforeMs.containsKey(each))
                .sorted(Partitions.ORDER)
                .limit(Calls.AT_ONCE)
                .toList();
    }

    private void failed(TopicPartition partition, RuntimeException failure) {
        if (failure instanceof UnansweredException
                || failure instanceof AlreadyClaimedException
                || failure instanceof GroupNotOpenException) {
            LOG.debug("{} will try {} again", memberId, partition, failure);
            notBeforeMs.put(partition, clock.nowMs() + AFTER_NO_ANSWER_MS);
        } else if (failure instanceof ClaimedGroupException) {
            LOG.warn("{} was refused {}, and will try again: {}", memberId, partition, failure.getMessage());
            notBeforeMs.put(partition, clock.nowMs() + AFTER_REFUSAL_MS);
        } else {
            throw failure;
        }
    }
}
