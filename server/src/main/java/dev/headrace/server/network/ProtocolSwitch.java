package dev.headrace.server.network;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Tells HTTP from Kafka by a connection's first byte, and then makes way. An HTTP method begins with a capital letter,
 * which as the top byte of a Kafka frame's size would mean more than a gigabyte. HTTP is served at once, so that health
 * probes work during recovery; a Kafka client waits until the node is ready.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A close that fails leaves nothing to do.
final class ProtocolSwitch extends ChannelInboundHandlerAdapter {

    private final Consumer<ChannelPipeline> http;
    private final CompletableFuture<Consumer<ChannelPipeline>> kafka;
    private final IdleStateHandler silence;
    private final List<ByteBuf> early = new ArrayList<>();

    ProtocolSwitch(Consumer<ChannelPipeline> http, CompletableFuture<Consumer<ChannelPipeline>> kafka, long maxIdleMs) {
        this.http = http;
        this.kafka = kafka;
        this.silence = new IdleStateHandler(maxIdleMs, 0, 0, TimeUnit.MILLISECONDS);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        context.pipeline().addFirst(silence);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        var bytes = (ByteBuf) message;
        early.add(bytes);
        if (early.size() > 1) {
            return;
        }
        byte first = bytes.getByte(bytes.readerIndex());
        if (first >= 'A' && first <= 'Z') {
            makeWay(context, http);
        } else if (WrongPort.isPeerGreeting(bytes)) {
            context.writeAndFlush(WrongPort.answer()).addListener(ChannelFutureListener.CLOSE);
        } else if (kafka.isDone()) {
            makeWay(context, kafka.join());
        } else {
            context.channel().config().setAutoRead(false);
            kafka.thenAcceptAsync(protocol -> makeWay(context, protocol), context.executor());
        }
    }

    private void makeWay(ChannelHandlerContext context, Consumer<ChannelPipeline> protocol) {
        if (!context.channel().isActive()) {
            return;
        }
        context.channel().config().setAutoRead(true);
        protocol.accept(context.pipeline());
        List<ByteBuf> received = List.copyOf(early);
        early.clear();
        ChannelPipeline pipeline = context.pipeline().remove(silence).remove(this);
        received.forEach(pipeline::fireChannelRead);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof IdleStateEvent || event instanceof Network.Drain) {
            context.close();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        ConnectionErrors.trace("new", context.channel().remoteAddress(), cause);
        context.close();
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        early.forEach(ByteBuf::release);
        early.clear();
    }
}
