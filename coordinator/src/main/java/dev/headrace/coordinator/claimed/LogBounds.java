package dev.headrace.coordinator.claimed;

import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The offsets of a partition that a consumer may read from. */
public record LogBounds(long startOffset, long endOffset) {
    /** Asks the partitions' leaders. Any thread may call it. */
    @FunctionalInterface
    public interface Source {
        /** The future soon completes, and never fails. It leaves out the partitions whose leader has not answered. */
        CompletableFuture<Map<PartitionId, LogBounds>> of(Collection<PartitionId> partitions);
    }

    public long clamp(long offset) {
        return Math.max(startOffset, Math.min(offset, endOffset));
    }

    static LogBounds require(@Nullable LogBounds bounds, TopicPartition partition) {
        if (bounds == null) {
            throw new Refusal(
                    Errors.LEADER_NOT_AVAILABLE,
                    "No leader has told where the log of " + Text.quote(partition.toString())
                            + " begins and ends. Try again.");
        }
        return bounds;
    }
}
