package dev.headrace.protocol.frames;

import io.netty.buffer.ByteBuf;
import io.netty.channel.FileRegion;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.RecordsSend;
import org.jspecify.annotations.Nullable;

/** Records in a reply that are not in the heap. Encoding the reply takes them over, in one of two ways. */
public interface OutgoingRecords extends BaseRecords {
    /** Hands them over as a stretch of a file, or returns null if they are to be copied. */
    @Nullable
    FileRegion intoRegion();

    /** Appends them to the buffer and lets go of them. */
    void drainTo(ByteBuf target);

    @Override
    default RecordsSend<? extends BaseRecords> toSend() {
        throw new UnsupportedOperationException("Replies are written by ReplyFrame, not by Kafka's network layer");
    }
}
