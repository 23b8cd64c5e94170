package dev.headrace.protocol.frames;

import io.netty.channel.FileRegion;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.RecordsSend;

/** Records in a reply that go from their file to the socket without passing through this process. */
public interface OutgoingRecords extends BaseRecords {
    /** Hands the records over, once. Releasing the region lets go of them. */
    FileRegion intoRegion();

    @Override
    default RecordsSend<? extends BaseRecords> toSend() {
        throw new UnsupportedOperationException("Replies are written by ReplyFrame, not by Kafka's network layer");
    }
}
