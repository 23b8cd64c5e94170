package dev.headrace.systemtests.chaos;

import dev.headrace.client.Claim;
import dev.headrace.systemtests.load.Anomalies;
import dev.headrace.systemtests.load.Anomaly;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * The claims that a group's members were granted, and the checks of them. Each call is judged by the partition's
 * {@link #latest} token from before it was sent, since replies may be noted out of order. Any thread may call it.
 */
final class Tokens {
    private final Anomalies anomalies;
    private final Map<TopicPartition, Long> latest = new HashMap<>();
    private final Set<Long> granted = new HashSet<>();
    private int fencedCommits;

    Tokens(Anomalies anomalies) {
        this.anomalies = anomalies;
    }

    /** Or -1. */
    synchronized long latest(TopicPartition partition) {
        return latest.getOrDefault(partition, -1L);
    }

    synchronized void granted(Claim claim, long latestBefore) {
        if (!granted.add(claim.token()) || claim.token() < latestBefore) {
            anomalies.add(Anomaly.TOKEN_WENT_BACK, claim + " has a used token, or one below " + latestBefore);
        }
        latest.merge(claim.partition(), claim.token(), Math::max);
    }

    synchronized void commitAccepted(Claim claim, long latestBefore) {
        if (claim.token() < latestBefore) {
            anomalies.add(Anomaly.TWO_HOLDERS, claim + " committed after token " + latestBefore + " was granted");
        }
    }

    synchronized void commitRefused(Claim claim, long latestBefore) {
        fencedCommits += claim.token() < latestBefore ? 1 : 0;
    }

    /** Fails if no former holder ever tried to commit, and else says what was done. */
    synchronized String summary() {
        if (fencedCommits == 0) {
            throw new IllegalStateException("No commit came under a replaced claim, so fencing was not tested");
        }
        return granted.size() + " claims, and refused " + fencedCommits + " commits of former holders";
    }
}
