package dev.headrace.server.calls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.fuzz.TrackedBuffers;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Gives one message to each end of a link of calls, for the fuzzer. */
public final class FuzzedCalls {
    private static final int HEAD_BYTES = Long.BYTES + 1;
    private static final Procedure SERVED = Procedure.HTTP;
    private static final Hello PEER = new Hello("cluster", 2, (short) 1);

    private FuzzedCalls() {}

    /** It is both a call that is served and the answer to a first call. */
    public static byte[] sample() {
        return ByteBuffer.allocate(HEAD_BYTES + Integer.BYTES)
                .putLong(0)
                .put(SERVED.code())
                .putInt(7)
                .array();
    }

    public static void check(byte[] message) {
        var buffers = new TrackedBuffers();
        checkAsCall(message, buffers.copyOf(message, 0, message.length));
        checkAsAnswer(message, buffers.copyOf(message, 0, message.length));
        buffers.assertAllReleased();
    }

    /** A whole call gets one answer with its id, and a shorter one ends the link. */
    private static void checkAsCall(byte[] message, ByteBuf received) {
        var loop = new FakeScheduler();
        var link = new Recording();
        var answering = new Answering(Map.of(SERVED.code(), CompletableFuture::completedFuture), loop);
        answering.opened(link, PEER);
        answering.received(received);
        loop.runOne();

        assertThat(link.closed).isEqualTo(message.length < HEAD_BYTES);
        assertThat(link.sent).hasSize(link.closed ? 0 : 1);
        for (byte[] answer : link.sent) {
            boolean served = message[Long.BYTES] == SERVED.code();
            assertThat(answer).startsWith(Arrays.copyOf(message, Long.BYTES));
            assertThat(answer[Long.BYTES] != 0).isEqualTo(served);
            if (served) {
                assertThat(content(answer)).isEqualTo(content(message));
            }
        }
    }

    /** Only an answer with a call's id completes it, and a short one fails it with its link. */
    private static void checkAsAnswer(byte[] message, ByteBuf received) {
        var link = new Recording();
        var answer = new CompletableFuture<byte[]>();
        var calling = new Calling(PEER.nodeId(), new FakeScheduler(), ended -> {});
        calling.opened(link, PEER);
        calling.call(SERVED, new byte[0], answer);
        calling.received(received);

        assertThat(link.closed).isEqualTo(message.length < HEAD_BYTES);
        if (!link.closed && ByteBuffer.wrap(message).getLong() != 0) {
            assertThat(answer).isNotDone();
        } else if (link.closed || message[Long.BYTES] == 0) {
            assertThat(answer).isCompletedExceptionally();
        } else {
            assertThat(answer.getNow(null)).isEqualTo(content(message));
        }
    }

    private static byte[] content(byte[] message) {
        return Arrays.copyOfRange(message, HEAD_BYTES, message.length);
    }

    private static final class Recording implements Link {
        final List<byte[]> sent = new ArrayList<>();
        boolean closed;

        @Override
        public void send(ByteBuf... parts) {
            ByteBuf whole = Unpooled.wrappedBuffer(parts);
            sent.add(ByteBufUtil.getBytes(whole));
            whole.release();
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            closed = true;
        }
    }
}
