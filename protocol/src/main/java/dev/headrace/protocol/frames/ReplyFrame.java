package dev.headrace.protocol.frames;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.util.ReferenceCounted;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.message.ResponseHeaderData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.MessageSizeAccumulator;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.apache.kafka.common.protocol.Writable;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.jspecify.annotations.Nullable;

/**
 * A reply as it goes on the wire: buffers, with regions of segment files between them.
 *
 * @param parts to be written in order; whoever does not write them releases them
 */
public record ReplyFrame(List<ReferenceCounted> parts, int sizeBytes) {

    /** A SASL message as it is sent after a handshake of version 0: with no header, and for an error not at all. */
    public static ReplyFrame bare(ByteBufAllocator allocator, SaslAuthenticateResponseData body) {
        if (body.errorCode() != 0) {
            return new ReplyFrame(List.of(Unpooled.EMPTY_BUFFER), 0);
        }
        int sizeBytes = Integer.BYTES + body.authBytes().length;
        return new ReplyFrame(
                List.of(allocator
                        .ioBuffer(sizeBytes)
                        .writeInt(body.authBytes().length)
                        .writeBytes(body.authBytes())),
                sizeBytes);
    }

    public static ReplyFrame encode(ByteBufAllocator allocator, int correlationId, short version, ApiMessage body) {
        var header = new ResponseHeaderData().setCorrelationId(correlationId);
        short headerVersion = ApiKeys.forId(body.apiKey()).responseHeaderVersion(version);
        var cache = new ObjectSerializationCache();
        var size = new MessageSizeAccumulator();
        header.addSize(size, cache, headerVersion);
        body.addSize(size, cache, version);

        var output = new Output(allocator, Integer.BYTES + size.sizeExcludingZeroCopy());
        try {
            output.writeInt(size.totalSize());
            header.write(output, cache, headerVersion);
            body.write(output, cache, version);
        } catch (RuntimeException e) {
            output.finish().forEach(ReferenceCounted::release);
            throw e;
        }
        return new ReplyFrame(output.finish(), Integer.BYTES + size.totalSize());
    }

    private static final class Output implements Writable {
        private static final int BYTES_BETWEEN_REGIONS = 128;

        private final List<ReferenceCounted> parts = new ArrayList<>(1);
        private final ByteBufAllocator allocator;
        private @Nullable ByteBuf current;

        Output(ByteBufAllocator allocator, int expectedBytes) {
            this.allocator = allocator;
            this.current = allocator.ioBuffer(expectedBytes);
        }

        List<ReferenceCounted> finish() {
            if (current != null) {
                parts.add(current);
                current = null;
            }
            return parts;
        }

        private ByteBuf buffer() {
            if (current == null) {
                current = allocator.ioBuffer(BYTES_BETWEEN_REGIONS);
            }
            return current;
        }

        @Override
        public void writeRecords(BaseRecords records) {
            if (records instanceof OutgoingRecords outgoing) {
                finish().add(outgoing.intoRegion());
            } else {
                Writable.super.writeRecords(records);
            }
        }

        @Override
        public void writeByte(byte value) {
            buffer().writeByte(value);
        }

        @Override
        public void writeShort(short value) {
            buffer().writeShort(value);
        }

        @Override
        public void writeInt(int value) {
            buffer().writeInt(value);
        }

        @Override
        public void writeLong(long value) {
            buffer().writeLong(value);
        }

        @Override
        public void writeDouble(double value) {
            buffer().writeDouble(value);
        }

        @Override
        public void writeByteArray(byte[] value) {
            buffer().writeBytes(value);
        }

        @Override
        public void writeByteBuffer(ByteBuffer value) {
            buffer().writeBytes(value.duplicate());
        }

        @Override
        public void writeUnsignedVarint(int value) {
            writeUnsigned(Integer.toUnsignedLong(value));
        }

        @Override
        public void writeVarint(int value) {
            writeUnsignedVarint((value << 1) ^ (value >> 31));
        }

        @Override
        public void writeVarlong(long value) {
            writeUnsigned((value << 1) ^ (value >> 63));
        }

        private void writeUnsigned(long value) {
            ByteBuf buffer = buffer();
            long rest = value;
            for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
                buffer.writeByte((int) (rest & 0x7f) | 0x80);
            }
            buffer.writeByte((int) rest);
        }
    }
}
