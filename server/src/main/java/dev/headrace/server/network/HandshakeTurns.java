package dev.headrace.server.network;

import dev.headrace.protocol.Scheduler;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BooleanSupplier;

/**
 * Has the TLS handshakes of one event loop take turns with its other work. Each step costs a signature or the like, and
 * thousands of clients that come back at once would otherwise hold up replication for seconds. That loop owns it.
 */
final class HandshakeTurns {
    static final int STEPS_IN_A_ROW = 8;

    /** Any delay has the loop look at its sockets first. */
    static final long PAUSE_MS = 1;

    private final Scheduler loop;
    private final Queue<Runnable> steps = new ArrayDeque<>();

    HandshakeTurns(Scheduler loop) {
        this.loop = loop;
    }

    /** A handler that holds back what a connection reads until its turn, and leaves once the handshake is over. */
    ChannelHandler until(BooleanSupplier over) {
        return new Waiter(over);
    }

    private void await(Runnable step) {
        steps.add(step);
        if (steps.size() == 1) {
            loop.execute(this::takeSome);
        }
    }

    private void takeSome() {
        for (int i = 0; i < STEPS_IN_A_ROW && !steps.isEmpty(); i++) {
            steps.remove().run();
        }
        if (!steps.isEmpty()) {
            Scheduler.Timer unused = loop.schedule(PAUSE_MS, this::takeSome);
        }
    }

    private final class Waiter extends ChannelInboundHandlerAdapter {
        private final BooleanSupplier over;

        /** Copies, since a read buffer is large however little it holds. */
        private final Queue<byte[]> held = new ArrayDeque<>(1);

        Waiter(BooleanSupplier over) {
            this.over = over;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object read) {
            var bytes = (ByteBuf) read;
            held.add(ByteBufUtil.getBytes(bytes));
            bytes.release();
            if (held.size() == 1) {
                context.channel().config().setAutoRead(false);
                await(() -> passOn(context));
            }
        }

        /** TLS would answer it by asking for more. */
        @Override
        public void channelReadComplete(ChannelHandlerContext context) {}

        private void passOn(ChannelHandlerContext context) {
            if (!context.channel().isActive()) {
                return;
            }
            // First, since a request that comes with the last step may pause the reading again.
            context.channel().config().setAutoRead(true);
            while (!held.isEmpty()) {
                context.fireChannelRead(Unpooled.wrappedBuffer(held.remove()));
            }
            context.fireChannelReadComplete();
            if (over.getAsBoolean() && !context.isRemoved()) {
                context.pipeline().remove(this);
            }
        }
    }
}
