package dev.headrace.server.network;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCountUtil;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Answers a client that speaks the wrong protocol for its port. Closing with input unread would reset the connection
 * and could destroy the answer, so input is dropped until the client closes, or for a moment.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write or close that fails leaves nothing to do.
final class TurnAway extends ChannelInboundHandlerAdapter {
    private static final long LINGER_MS = 2_000;

    private final ByteBuf answer;
    private @Nullable Future<?> deadline;

    private TurnAway(ByteBuf answer) {
        this.answer = answer;
    }

    /** Both are constants that need no escaping in JSON. */
    static TurnAway withProblem(String code, String detail) {
        String body = "{\"type\":\"about:blank\",\"title\":\"Bad Request\",\"status\":400,\"code\":\"" + code
                + "\",\"detail\":\"" + detail + "\"}\n";
        String reply = "HTTP/1.1 400 Bad Request\r\ncontent-type: application/problem+json\r\ncontent-length: "
                + body.length() + "\r\nconnection: close\r\n\r\n" + body;
        return new TurnAway(Unpooled.wrappedBuffer(reply.getBytes(US_ASCII)));
    }

    /** An HTTP method begins with a capital letter, which as the top byte of a frame's size would be over a gigabyte. */
    static boolean isHttp(ByteBuf first) {
        byte initial = first.getByte(first.readerIndex());
        return initial >= 'A' && initial <= 'Z';
    }

    /** A handshake record of version 3.x, which as the size of a connection's first frame would be 369 MB. */
    static boolean isTls(ByteBuf first) {
        int at = first.readerIndex();
        return first.getByte(at) == 0x16 && (first.readableBytes() == 1 || first.getByte(at + 1) == 3);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        Channel channel = context.channel();
        context.writeAndFlush(answer);
        deadline = context.executor().schedule(() -> channel.close(), LINGER_MS, TimeUnit.MILLISECONDS);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        if (deadline != null) {
            deadline.cancel(false);
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ReferenceCountUtil.release(message);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.close();
    }
}
