package dev.headrace.protocol.frames;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.protocol.Batches;
import dev.headrace.protocol.Requests;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.RequestUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FramesTest {
    private static final MemoryRecords RECORDS = MemoryRecords.withRecords(Compression.NONE, Batches.records("a", "b"));

    static Stream<Short> produceVersions() {
        return ApiKeys.PRODUCE.allVersions().stream();
    }

    private static ByteBuf withoutSize(ApiMessage request, int version) {
        return Requests.frame(request, version, 7).skipBytes(Integer.BYTES).slice();
    }

    @ParameterizedTest
    @MethodSource("produceVersions")
    void recordsStayWhereTheyArrived(short version) {
        var frame = new RequestFrame(withoutSize(Requests.produce("t", 0, -1, RECORDS), version));

        var request = (ProduceRequestData) frame.readBody();

        BaseRecords records =
                request.topicData().iterator().next().partitionData().get(0).records();
        assertThat(frame.correlationId()).isEqualTo(7);
        assertThat(frame.bytes().nioBuffer(frame.indexOf(records), records.sizeInBytes()))
                .isEqualTo(RECORDS.buffer());
    }

    @ParameterizedTest
    @MethodSource("produceVersions")
    void aRequestCutShortAnywhereIsMalformed(short version) {
        ByteBuf whole = withoutSize(Requests.produce("t", 0, -1, RECORDS), version);
        for (int length = RequestFrame.MIN_BYTES; length < whole.readableBytes(); length++) {
            ByteBuf cut = whole.slice(0, length);

            assertThatThrownBy(() -> new RequestFrame(cut).readBody()).isInstanceOf(MalformedFrame.class);
        }
    }

    @Test
    void aFrameCannotBuildMoreThanTheLimitOfObjects() {
        ByteBuf empty = withoutSize(new MetadataRequestData().setTopics(List.of()), 1);
        int topics = FrameInput.MAX_FIELDS + 1;
        ByteBuf flood = Unpooled.buffer().writeBytes(empty, empty.readableBytes() - Integer.BYTES);
        flood.writeInt(topics).writeZero(topics * Short.BYTES);

        assertThatThrownBy(() -> new RequestFrame(flood).readBody()).isInstanceOf(MalformedFrame.class);
    }

    @Test
    void repliesAreWhatKafkaWouldWriteInEveryVersion() {
        for (ApiKeys key : ApiKeys.clientApis()) {
            for (short version : key.allVersions()) {
                ApiMessage body = key.messageType.newResponse();
                var header = new ResponseHeaderData().setCorrelationId(9);

                ReplyFrame frame = ReplyFrame.encode(ByteBufAllocator.DEFAULT, 9, version, body);

                var bytes = (ByteBuf) frame.parts().get(0);
                assertThat(bytes.readInt()).isEqualTo(frame.sizeBytes() - Integer.BYTES);
                assertThat(bytes.nioBuffer())
                        .isEqualTo(RequestUtils.serialize(header, key.responseHeaderVersion(version), body, version));
                bytes.release();
            }
        }
    }
}
