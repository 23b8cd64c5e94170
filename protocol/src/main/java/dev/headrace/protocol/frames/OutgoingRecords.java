package dev.headrace.protocol.frames;

import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.RecordsSend;

/** Records in a reply that stay in their file until the socket can take them. */
public interface OutgoingRecords extends BaseRecords {
    /** Hands the records over, once. Releasing the region lets go of them. */
    FileSpan intoRegion();

    @Override
    default RecordsSend<? extends BaseRecords> toSend() {
        throw new UnsupportedOperationException("Replies are written by ReplyFrame, not by Kafka's network layer");
    }
}
