package dev.headrace.server.peer;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;

/**
 * Checks by a connection's first byte that both ends speak TLS, or neither, and then makes way. If they differ, it
 * answers in its own manner before it hangs up, so that the other end finds out as well.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write that fails closes the channel, which is what follows anyway.
final class Agreement extends ChannelInboundHandlerAdapter {
    private static final byte ALERT = 21;
    private static final byte HANDSHAKE = 22;

    /** The fatal alert "unexpected message". */
    private static final byte[] TLS_ANSWER = {ALERT, 3, 3, 0, 2, 2, 10};

    /** A message of no bytes. */
    private static final byte[] PLAIN_ANSWER = new byte[Integer.BYTES];

    private final boolean tls;
    private final Connection connection;
    private boolean failed;

    Agreement(boolean tls, Connection connection) {
        this.tls = tls;
        this.connection = connection;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object read) {
        var bytes = (ByteBuf) read;
        byte first = bytes.getByte(bytes.readerIndex());
        if (!failed && tls == (first == HANDSHAKE || first == ALERT)) {
            context.pipeline().remove(this);
            context.fireChannelRead(bytes);
            return;
        }
        bytes.release();
        if (!failed) {
            failed = true;
            context.writeAndFlush(Unpooled.wrappedBuffer(tls ? TLS_ANSWER : PLAIN_ANSWER));
            connection.reject(tls ? Handshakes.ONLY_HERE : Handshakes.ONLY_THERE);
        }
    }
}
