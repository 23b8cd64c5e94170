package dev.headrace.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;

/** Builds requests as a client would. */
public final class Requests {
    private Requests() {}

    /** The request with its size and header, in a heap buffer that needs no release. */
    public static ByteBuf frame(ApiMessage body, int version, int correlationId) {
        var header = new RequestHeader(ApiKeys.forId(body.apiKey()), (short) version, "test", correlationId);
        ByteBuffer bytes = RequestUtils.serialize(header.data(), header.headerVersion(), body, (short) version);
        return Unpooled.buffer().writeInt(bytes.remaining()).writeBytes(bytes);
    }

    public static ProduceRequestData produce(String topic, int partition, int acks, MemoryRecords records) {
        var request = new ProduceRequestData().setAcks((short) acks).setTimeoutMs(60_000);
        var data = new ProduceRequestData.PartitionProduceData()
                .setIndex(partition)
                .setRecords(records);
        request.topicData()
                .add(new ProduceRequestData.TopicProduceData().setName(topic).setPartitionData(List.of(data)));
        return request;
    }
}
