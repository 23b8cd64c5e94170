package dev.headrace.server.network;

import dev.headrace.protocol.Scheduler;
import dev.headrace.server.api.ApiTable;
import dev.headrace.server.login.Sessions;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** A node's event loops and listening ports. It uses epoll, and NIO where that is missing. */
public final class Network implements AutoCloseable {
    private static final long DRAIN_TIMEOUT_MS = 5_000;
    private static final long STOP_TIMEOUT_MS = 2_000;

    /** Tells a connection to start no more requests, and to close once it has answered those under way. */
    record Drain() {}

    private record Kafka(ApiTable table, Sessions sessions) {}

    private final boolean epoll = Epoll.isAvailable();
    private final NetworkLimits limits;
    private final FrameBudget budget;
    private final Traffic traffic;
    private final EventLoopGroup loops;
    private final ChannelGroup ports;
    private final ChannelGroup connections;
    private final ChannelGroup kafkaConnections;
    private final ConnectionLimit clients;
    private final ConnectionLimit others;
    private final UnreadReplies unreadReplies;
    private final DecodedRequests decoded =
            new DecodedRequests(Runtime.getRuntime().maxMemory() / 8);
    private final Map<EventLoop, HandshakeTurns> handshakes = new ConcurrentHashMap<>();
    private final CompletableFuture<Kafka> apis = new CompletableFuture<>();
    private final Semaphore largeChunks = new Semaphore(ReplyChunks.LARGE_CHUNKS);
    private volatile boolean kafkaEnded;

    public Network(int threads, NetworkLimits limits, Traffic traffic) {
        this.limits = limits;
        this.traffic = traffic;
        this.budget = new FrameBudget(limits);
        this.clients = ConnectionLimit.forClients(limits, traffic);
        this.others = ConnectionLimit.forOthers(traffic);
        this.unreadReplies = new UnreadReplies(limits.unreadReplyBytes(), System::nanoTime, traffic);
        this.loops = new MultiThreadIoEventLoopGroup(
                threads,
                new DefaultThreadFactory("headrace-network"),
                epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
        this.ports = new DefaultChannelGroup(loops.next());
        this.connections = new DefaultChannelGroup(loops.next(), true);
        this.kafkaConnections = new DefaultChannelGroup(loops.next());
    }

    /** Binds a port for Kafka and HTTP, and returns its address. Kafka clients wait until {@link #serve}. */
    public InetSocketAddress listenForClients(InetSocketAddress address, Entrance entrance) throws IOException {
        CompletableFuture<Consumer<ChannelPipeline>> kafka =
                apis.thenApply(served -> pipeline -> speakKafka(pipeline, served));
        var complaints = new Complaints(entrance.listener() + " listener's");
        return listen(address, clients, pipeline -> {
            pipeline.channel().attr(Origin.LISTENER).set(entrance.listener());
            pipeline.channel().config().setRecvByteBufAllocator(new ReadBuffers(budget));
            unreadReplies.meter(pipeline);
            if (entrance.tls() != null) {
                pipeline.addLast(
                        new TlsDoor(entrance.tls(), turnsOn(pipeline.channel().eventLoop()), complaints));
            }
            pipeline.addLast(new ProtocolSwitch(entrance.http(), kafka, complaints, limits.maxIdleMs()));
        });
    }

    private HandshakeTurns turnsOn(EventLoop loop) {
        return handshakes.computeIfAbsent(loop, first -> new HandshakeTurns(new LoopScheduler(loop)));
    }

    /** Binds a port whose connections the given protocol serves, and returns its address. */
    public InetSocketAddress listen(InetSocketAddress address, Consumer<ChannelPipeline> protocol) throws IOException {
        return listen(address, others, protocol);
    }

    private InetSocketAddress listen(
            InetSocketAddress address, ConnectionLimit limit, Consumer<ChannelPipeline> protocol) throws IOException {
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channelFactory(epoll ? EpollServerSocketChannel::new : NioServerSocketChannel::new)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        if (limit.admit(channel, channel.remoteAddress().getAddress())) {
                            connections.add(channel);
                            protocol.accept(channel.pipeline());
                        }
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
        ports.add(bound.channel());
        return (InetSocketAddress) bound.channel().localAddress();
    }

    /** One of the loops that serve clients. */
    public EventLoop loop() {
        return loops.next();
    }

    private void speakKafka(ChannelPipeline pipeline, Kafka kafka) {
        Channel channel = pipeline.channel();
        Scheduler loop = new LoopScheduler(channel.eventLoop());
        var dispatcher =
                new Dispatcher(kafka.table(), kafka.sessions().create(Origin.caller(channel), loop), loop, decoded);
        var connection = new KafkaConnection(channel, loop, dispatcher, budget, limits.maxIdleMs(), traffic);
        if (Origin.isEncrypted(channel)) {
            pipeline.addLast(new ReplyChunks(largeChunks));
            unreadReplies.meter(pipeline);
        } else {
            channel.config().<ReadBuffers>getRecvByteBufAllocator().readInto(connection.frames());
        }
        kafkaConnections.add(channel);
        pipeline.addLast(connection);
        if (kafkaEnded) {
            pipeline.fireUserEventTriggered(new Drain());
        }
    }

    /** Starts answering Kafka clients. */
    public void serve(ApiTable table, Sessions sessions) {
        apis.complete(new Kafka(table, sessions));
    }

    /** The bytes of requests that are in memory now. */
    public long bytesInFlight() {
        return budget.lentBytes();
    }

    /** Takes no more connections or requests, and gives the records already taken a moment to be acknowledged. */
    public void drain() {
        stopAccepting();
        awaitRequests();
    }

    /** As {@link #drain}, but for Kafka alone: the ports stay open for HTTP. */
    public void endKafka() {
        kafkaEnded = true;
        kafkaConnections.forEach(channel -> channel.pipeline().fireUserEventTriggered(new Drain()));
        awaitRequests();
    }

    private void awaitRequests() {
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(DRAIN_TIMEOUT_MS);
        while (bytesInFlight() > 0 && System.nanoTime() - deadlineNanos < 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
    }

    private void stopAccepting() {
        ports.close().awaitUninterruptibly(STOP_TIMEOUT_MS);
        connections.forEach(channel -> channel.pipeline().fireUserEventTriggered(new Drain()));
    }

    /** Gives replies a moment to leave, then closes every connection and stops the loops. */
    @Override
    public void close() {
        stopAccepting();
        kafkaConnections.newCloseFuture().awaitUninterruptibly(STOP_TIMEOUT_MS);
        connections.close().awaitUninterruptibly(STOP_TIMEOUT_MS);
        loops.shutdownGracefully(0, STOP_TIMEOUT_MS, TimeUnit.MILLISECONDS).awaitUninterruptibly(2 * STOP_TIMEOUT_MS);
    }
}
