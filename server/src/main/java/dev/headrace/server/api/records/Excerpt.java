package dev.headrace.server.api.records;

import java.util.List;
import org.apache.kafka.common.message.FetchResponseData.AbortedTransaction;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * What one read of a {@link RecordSource} gives.
 *
 * @param usefulBytes how much of the records counts towards the fetch's minimum; not what only moves the reader on
 * @param cutShort whether a limit stopped the read with more to come, so that the reader should not be kept waiting
 * @param aborted the transactions that a {@code read_committed} reader has to drop from the records
 */
public record Excerpt(BaseRecords records, int usefulBytes, boolean cutShort, List<AbortedTransaction> aborted) {
    public static final Excerpt EMPTY = new Excerpt(MemoryRecords.EMPTY, 0, false, List.of());
}
