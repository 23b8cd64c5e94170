package dev.headrace.cluster.raft;

import java.net.SocketAddress;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.apache.ratis.thirdparty.io.netty.channel.Channel;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelHandlerContext;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelInboundHandlerAdapter;
import org.apache.ratis.thirdparty.io.netty.channel.EventLoopGroup;
import org.apache.ratis.thirdparty.io.netty.channel.ServerChannel;
import org.apache.ratis.thirdparty.io.netty.channel.nio.NioEventLoopGroup;
import org.apache.ratis.thirdparty.io.netty.channel.socket.nio.NioServerSocketChannel;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslHandler;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslProvider;
import org.apache.ratis.thirdparty.io.netty.util.concurrent.DefaultThreadFactory;

/**
 * Mutual TLS on the Raft port. gRPC neither says why a handshake failed nor lets a server end one connection, so this
 * gives it a listening channel that shows what it accepts; and gRPC takes a channel only with its event loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each future here is only given a callback, or is that of a close.
final class SecuredPort implements AutoCloseable {
    private final MemberTls tls;
    private final EventLoopGroup loop = new NioEventLoopGroup(1, new DefaultThreadFactory("headrace-raft-port", true));

    /** Makes the parameters require TLS of the connections that Ratis takes, for admin calls too, and that it opens. */
    SecuredPort(MemberTls tls, Parameters parameters) {
        this.tls = tls;
        GrpcConfigKeys.TLS.setConf(
                parameters,
                GrpcTlsConfig.newBuilder()
                        .setKeyManager(tls.keys())
                        .setTrustManager(tls.trust())
                        .setMutualTls(true)
                        // Ratis's BoringSSL would resume sessions, and with them certificates that have been replaced.
                        .setSslProvider(SslProvider.JDK)
                        .setProtocols(MemberTls.PROTOCOL)
                        .build());
    }

    NettyServerBuilder watch(NettyServerBuilder server) {
        return server.bossEventLoopGroup(loop).workerEventLoopGroup(loop).channelFactory(this::listener);
    }

    private ServerChannel listener() {
        var listener = new NioServerSocketChannel();
        listener.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object accepted) {
                ((Channel) accepted).pipeline().addFirst(new FirstRead());
                context.fireChannelRead(accepted);
            }
        });
        return listener;
    }

    /** By the first read, gRPC has added its handlers. */
    private final class FirstRead extends ChannelInboundHandlerAdapter {
        private Runnable handshakeOver = () -> {};

        @Override
        public void channelActive(ChannelHandlerContext context) {
            handshakeOver = tls.expect(context.channel().remoteAddress(), context::close);
            context.channel().closeFuture().addListener(closed -> handshakeOver.run());
            context.fireChannelActive();
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object read) {
            Channel channel = context.channel();
            SocketAddress peer = channel.remoteAddress();
            SslHandler handler = context.pipeline().get(SslHandler.class);
            handler.handshakeFuture().addListener(handshake -> {
                handshakeOver.run();
                if (handshake.isSuccess()) {
                    // From the head of the pipeline, because gRPC would let the calls under way go on for ever.
                    Runnable forget = tls.follow(handler.engine().getSession(), context::close);
                    channel.closeFuture().addListener(closed -> forget.run());
                } else {
                    tls.report(peer, handshake.cause());
                }
            });
            context.pipeline().remove(this);
            context.fireChannelRead(read);
        }
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    }
}
