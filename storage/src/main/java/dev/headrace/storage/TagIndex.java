package dev.headrace.storage;

import dev.headrace.protocol.PartitionId;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Finds records by the values of their headers, without reading the others. Any thread may call it. */
public interface TagIndex {
    /**
     * From now on indexes the logs of these topics by these headers, old records too, and drops the indexes of all other
     * topics. That happens in the background.
     */
    void indexOnly(Map<Uuid, Set<String>> headersByTopic);

    /**
     * Reads a stretch that starts with the batch that holds the range's offset. It ends once the range's bytes have been
     * found, or sooner. Returns null where the index cannot help, so that the caller has to use {@link Log#read}.
     *
     * @throws org.apache.kafka.common.errors.OffsetOutOfRangeException if the offset is below the start
     */
    @Nullable
    TagCandidates read(PartitionId log, TagQuery query, ReadRange range) throws IOException;

    /** How much of the logs was waiting to be indexed when that was last looked at. */
    long backlogBytes();
}
