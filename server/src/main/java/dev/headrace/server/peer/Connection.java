package dev.headrace.server.peer;

import dev.headrace.protocol.Text;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.server.network.Complaints;
import dev.headrace.server.network.ConnectionErrors;
import dev.headrace.server.network.WrongPort;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.CorruptedFrameException;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One socket between two nodes: a greeting each way, then a link. The channel's event loop owns it. */
@SuppressWarnings(
        "FutureReturnValueIgnored") // A write that fails closes the channel, and a close leaves nothing to do.
final class Connection extends ChannelInboundHandlerAdapter implements Link {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    private static final long GREETING_TIMEOUT_MS = 3_000;

    private enum State {
        AWAITING_GREETING,
        GREETED,
        OPEN,
        CLOSED
    }

    private final Channel channel;
    private final @Nullable PeerTls tls;
    private final Complaints complaints;
    private final BiConsumer<Connection, Greeting> onGreeting;
    private final MessageReader reader = new MessageReader();
    private State state = State.AWAITING_GREETING;
    private @Nullable Listener listener;
    private @Nullable Future<?> deadline;
    private volatile @Nullable Greeting theirs;
    private End end = End.BROKEN;
    private String detail = "the other end closed the connection";

    Connection(
            Channel channel,
            @Nullable PeerTls tls,
            Complaints complaints,
            BiConsumer<Connection, Greeting> onGreeting) {
        this.channel = channel;
        this.complaints = complaints;
        this.onGreeting = onGreeting;
        this.tls = tls;
    }

    void install() {
        channel.pipeline().addLast(new Agreement(tls != null, this));
        if (tls == null) {
            channel.config().setRecvByteBufAllocator(reader);
        } else {
            // What the socket gives is not yet part of a message.
            channel.pipeline().addLast(tls.handlerFor(channel));
        }
        channel.pipeline().addLast(this);
    }

    Channel channel() {
        return channel;
    }

    /** Null until the other end has greeted. Any thread may ask. */
    @Nullable
    Greeting theirs() {
        return theirs;
    }

    /** From now on the listener hears of the end. */
    void reportTo(Listener listener) {
        this.listener = listener;
    }

    void greet(Greeting greeting) {
        write(greeting.encode());
        flush();
    }

    void open(Hello peer, int maxMessageBytes) {
        if (state == State.GREETED && listener != null) {
            state = State.OPEN;
            reader.allow(maxMessageBytes);
            try {
                listener.opened(this, peer);
            } catch (RuntimeException e) {
                fail(e);
            }
        }
    }

    void reject(String why) {
        complaints.about(channel.remoteAddress(), why);
        end(End.REJECTED, why);
    }

    void end(End how, String why) {
        if (state != State.CLOSED) {
            state = State.CLOSED;
            end = how;
            detail = why;
            channel.flush().close();
        }
    }

    @Override
    public void send(ByteBuf... parts) {
        if (state == State.OPEN) {
            write(parts);
        } else {
            for (ByteBuf part : parts) {
                part.release();
            }
        }
    }

    private void write(ByteBuf... parts) {
        int sizeBytes = 0;
        for (ByteBuf part : parts) {
            sizeBytes += part.readableBytes();
        }
        try {
            channel.write(channel.alloc().directBuffer(Integer.BYTES).writeInt(sizeBytes), channel.voidPromise());
        } catch (OutOfMemoryError e) {
            // A link loses no message while it is open. The closed channel releases the parts.
            fail(e);
        }
        for (ByteBuf part : parts) {
            channel.write(part, channel.voidPromise());
        }
    }

    @Override
    public void flush() {
        channel.flush();
    }

    @Override
    public void close() {
        end(End.BROKEN, "this node closed the link");
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        deadline = context.executor()
                .schedule(
                        () -> end(End.BROKEN, "no greeting within " + GREETING_TIMEOUT_MS + " ms"),
                        GREETING_TIMEOUT_MS,
                        TimeUnit.MILLISECONDS);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object read) {
        reader.feed((ByteBuf) read, context.alloc(), this::receive);
    }

    private void receive(ByteBuf message) {
        if (state == State.OPEN && listener != null) {
            listener.received(message);
            return;
        }
        try {
            if (state == State.GREETED) {
                throw new CorruptedFrameException("it did not wait for the answer to its greeting");
            }
            if (state == State.AWAITING_GREETING && isWrongPort(message)) {
                end(End.REJECTED, "it is a client port; give that node's peer port, by default 1000 higher");
            } else if (state == State.AWAITING_GREETING) {
                Greeting greeting = Greeting.read(message);
                state = State.GREETED;
                theirs = greeting;
                cancelDeadline();
                onGreeting.accept(this, greeting);
            }
        } finally {
            message.release();
        }
    }

    private static boolean isWrongPort(ByteBuf message) {
        return message.readableBytes() == Integer.BYTES && message.getInt(message.readerIndex()) == WrongPort.ANSWER;
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        fail(cause);
    }

    private void fail(Throwable cause) {
        ConnectionErrors.trace("peer", channel.remoteAddress(), cause);
        // In TLS 1.3 the end that dials has finished its handshake before it hears what the other thinks of it.
        String objection = tls != null && state == State.AWAITING_GREETING ? tls.explain(cause) : null;
        if (objection != null) {
            reject(objection);
            return;
        }
        String why = String.valueOf(cause.getMessage());
        if (cause instanceof CorruptedFrameException) {
            complaints.about(channel.remoteAddress(), why + "; only Headrace nodes belong on a peer port");
        } else if (cause.getCause() instanceof SSLException broken) {
            why = "TLS failed: " + Text.quote(broken.getMessage());
            complaints.about(channel.remoteAddress(), why + "; only Headrace nodes belong on a peer port");
        } else if (!(cause instanceof IOException)) {
            LOG.error("Closing the link with {}, whose message could not be handled", channel.remoteAddress(), cause);
        }
        end(End.BROKEN, why);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        state = State.CLOSED;
        cancelDeadline();
        reader.discard();
        if (listener != null) {
            listener.closed(end, detail);
        }
    }

    private void cancelDeadline() {
        if (deadline != null) {
            deadline.cancel(false);
        }
    }
}
