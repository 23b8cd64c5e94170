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
import org.jspecify.annotations.Nullable;

/**
 * Tells HTTP from Kafka by a connection's first byte, and then makes way. HTTP is served at once, so that health probes
 * work during recovery; a Kafka client waits until the node is ready. Under TLS it sees what has been decrypted.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A close that fails leaves nothing to do.
final class ProtocolSwitch extends ChannelInboundHandlerAdapter {

    private final @Nullable Consumer<ChannelPipeline> http;
    private final CompletableFuture<Consumer<ChannelPipeline>> kafka;
    private final Complaints complaints;
    private final IdleStateHandler silence;
    private final List<ByteBuf> early = new ArrayList<>();

    ProtocolSwitch(
            @Nullable Consumer<ChannelPipeline> http,
            CompletableFuture<Consumer<ChannelPipeline>> kafka,
            Complaints complaints,
            long maxIdleMs) {
        this.http = http;
        this.complaints = complaints;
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
        if (TurnAway.isHttp(bytes)) {
            makeWay(
                    context,
                    http != null
                            ? http
                            : turnAway("HTTP_OFF", "This port serves only Kafka. Use a listener with HTTP."));
        } else if (TurnAway.isTls(bytes) && !Origin.isEncrypted(context.channel())) {
            complaints.about(
                    context.channel().remoteAddress(),
                    "it speaks TLS to a plaintext port; turn TLS off in the client, or set ssl.keystore.location");
            // Text is what TLS libraries recognize as a port without TLS. An alert would blame versions or ciphers.
            makeWay(
                    context,
                    turnAway("TLS_OFF", "This port has no TLS. Use http://, or a security.protocol without SSL."));
        } else if (WrongPort.isPeerGreeting(bytes)) {
            context.writeAndFlush(WrongPort.answer()).addListener(ChannelFutureListener.CLOSE);
        } else if (kafka.isDone()) {
            makeWay(context, kafka.join());
        } else {
            context.channel().config().setAutoRead(false);
            kafka.thenAcceptAsync(protocol -> makeWay(context, protocol), context.executor());
        }
    }

    private static Consumer<ChannelPipeline> turnAway(String code, String detail) {
        return pipeline -> pipeline.addLast(TurnAway.withProblem(code, detail));
    }

    private void makeWay(ChannelHandlerContext context, Consumer<ChannelPipeline> protocol) {
        if (!context.channel().isActive()) {
            return;
        }
        context.channel().config().setAutoRead(true);
        protocol.accept(context.pipeline());
        List<ByteBuf> received = List.copyOf(early);
        early.clear();
        context.pipeline().remove(silence).remove(this);
        received.forEach(context::fireChannelRead);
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
