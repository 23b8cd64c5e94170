package dev.headrace.coordinator.group;

import org.jspecify.annotations.Nullable;

/**
 * Who a commit of offsets says it is from.
 *
 * @param generationOrEpoch negative for an administrator, or a consumer that chose its own partitions
 */
public record Committer(String memberId, @Nullable String instanceId, int generationOrEpoch, Via via) {
    /** The request that carries the commit. */
    public enum Via {
        /** An OffsetCommit from before version 9, whose sender knows neither member epochs nor their errors. */
        OLD_COMMIT,
        COMMIT,
        TRANSACTION
    }

    /** A producer that was given only the group's id, as all were before KIP-447. No membership can fence it. */
    public boolean isUnattachedProducer() {
        return via == Via.TRANSACTION && generationOrEpoch < 0 && memberId.isEmpty() && instanceId == null;
    }
}
