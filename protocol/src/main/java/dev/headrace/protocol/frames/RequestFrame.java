package dev.headrace.protocol.frames;

import dev.headrace.protocol.Text;
import io.netty.buffer.ByteBuf;
import java.util.Objects;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.record.internal.BaseRecords;

/** A request's bytes, without their size prefix, and its header. It borrows the buffer and never releases it. */
public final class RequestFrame {
    /** The key, the version and the correlation id. */
    public static final int MIN_BYTES = 8;

    private static final int HEAP_BYTES_PER_FIELD = 32;

    private final ByteBuf bytes;
    private final FrameInput input;
    private final ApiKeys key;
    private final RequestHeaderData header;

    /** Reads the header, from index 0 of the buffer. */
    public RequestFrame(ByteBuf bytes) {
        short id = bytes.getShort(0);
        if (!ApiKeys.hasId(id)) {
            throw new MalformedFrame("API key " + id + " does not exist");
        }
        this.bytes = bytes;
        this.key = ApiKeys.forId(id);
        this.input = new FrameInput(bytes.nioBuffer(0, bytes.writerIndex()).slice());
        try {
            this.header = new RequestHeaderData(input, key.requestHeaderVersion(bytes.getShort(2)));
        } catch (RuntimeException e) {
            throw unreadable("header", e);
        }
    }

    public ByteBuf bytes() {
        return bytes;
    }

    public ApiKeys key() {
        return key;
    }

    public short version() {
        return header.requestApiVersion();
    }

    public int correlationId() {
        return header.correlationId();
    }

    public String clientId() {
        return Objects.requireNonNullElse(header.clientId(), "");
    }

    /** Decodes the body, once. Only its records refer to the buffer. */
    public ApiMessage readBody() {
        ApiMessage body = key.messageType.newRequest();
        try {
            body.read(input, version());
        } catch (RuntimeException e) {
            throw unreadable("body", e);
        }
        return body;
    }

    /** About how much heap the decoded body takes, if it has no records. */
    public long decodedBytes() {
        return bytes.writerIndex() + (long) HEAP_BYTES_PER_FIELD * input.fieldsRead();
    }

    /** Where in {@link #bytes} some records of the body start. */
    public int indexOf(BaseRecords records) {
        return input.startOf(records);
    }

    private MalformedFrame unreadable(String part, RuntimeException cause) {
        String detail = Objects.requireNonNullElse(cause.getMessage(), "it ends too soon");
        return new MalformedFrame(
                "the " + part + " of a " + key.name + " request is malformed: " + Text.escape(detail), cause);
    }
}
