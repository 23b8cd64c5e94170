package dev.headrace.client;

import org.apache.kafka.common.TopicPartition;

/** A claim that the member holds, and how far it has got. Only the final and volatile fields are for other threads. */
final class Holding {
    static final long UNKNOWN_OFFSET = -1;

    final Claim claim;
    final long session;
    /** How many heartbeats had been sent when the member learned of the claim. All later ones show it. */
    final long heartbeatsBefore;

    /** The offset after the last record that the application was given. */
    long nextOffset;

    long committedOffset;
    /** Whether the Kafka consumer must be moved to {@link #nextOffset}. */
    boolean needsSeek = true;

    /** The token that was granted, before any seek replaced it. */
    long firstToken;

    boolean pausedByApplication;
    boolean announced;
    /** Whether a commit has found the token stale. A heartbeat will tell why. */
    volatile boolean refused;

    Holding(Claim claim, long session, long heartbeatsBefore) {
        this.claim = claim;
        this.session = session;
        this.heartbeatsBefore = heartbeatsBefore;
        this.firstToken = claim.token();
        this.nextOffset = claim.startOffset();
        this.committedOffset = claim.startOffset();
    }

    TopicPartition partition() {
        return claim.partition();
    }
}
