package dev.headrace.server.peer;

import dev.headrace.protocol.peer.Peers;
import dev.headrace.protocol.peer.Service;
import dev.headrace.server.network.Complaints;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The peer port and every link of a node. Records, reports and calls share an event loop with clients, which saves a hand-over
 * between threads for each batch. Forming and control have a loop of their own, which also accepts connections, so load
 * never delays a heartbeat.
 */
public final class PeerNetwork implements AutoCloseable {
    private static final int CONNECT_TIMEOUT_MS = 2_000;
    private static final long STOP_TIMEOUT_MS = 1_000;
    private static final int MAX_FORMING_BYTES = 4 << 20;

    /** A link that announces a larger message is closed. */
    private static final int MAX_MESSAGE_BYTES = 128 << 20;

    /** Room for what replication sends with a batch. */
    private static final int BATCH_HEADROOM_BYTES = 1 << 20;

    private record Self(String clusterId, int nodeId) {}

    private final boolean epoll = Epoll.isAvailable();
    private final EventLoopGroup control = new MultiThreadIoEventLoopGroup(
            1,
            new DefaultThreadFactory("headrace-control"),
            epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    private final ChannelGroup channels = new DefaultChannelGroup(control.next(), true);
    private final Map<Byte, ServiceLinks> services = new HashMap<>();
    private final Complaints complaints = new Complaints("peer");
    private final Names names = new Names();
    private final @Nullable PeerTls tls;
    private volatile Self self = new Self("", -1);
    private volatile IntPredicate excluded = nodeId -> false;

    /**
     * @param clientLoop one of the loops that serve clients; it must outlive this
     * @param maxRequestBytes the largest request that a client may send, which bounds a batch
     * @param tls null if anyone who reaches the port may use it
     */
    public PeerNetwork(EventLoop clientLoop, int maxRequestBytes, @Nullable PeerTls tls) {
        this.tls = tls;
        long withBatch = Math.min(Integer.MAX_VALUE, (long) maxRequestBytes + BATCH_HEADROOM_BYTES);
        add(Service.FORMING, control.next(), MAX_FORMING_BYTES);
        add(Service.CONTROL, control.next(), MAX_MESSAGE_BYTES);
        add(Service.REPLICATION, clientLoop, Math.max(MAX_MESSAGE_BYTES, (int) withBatch));
        add(Service.REPORTS, clientLoop, MAX_MESSAGE_BYTES);
        add(Service.CALLS, clientLoop, MAX_MESSAGE_BYTES);
    }

    private void add(Service service, EventLoop loop, int maxMessageBytes) {
        services.put(service.code(), new ServiceLinks(this, service, loop, maxMessageBytes));
    }

    public Peers peers(Service service) {
        return Objects.requireNonNull(services.get(service.code()));
    }

    /** What the Raft port must require as well. */
    public @Nullable PeerTls tls() {
        return tls;
    }

    public Names names() {
        return names;
    }

    /** Until this is called, only links for forming open. */
    public void identify(String clusterId, int nodeId) {
        self = new Self(clusterId, nodeId);
    }

    /** Ends the links of these nodes and takes no more, except those for forming, on which they can learn why. */
    public void exclude(IntPredicate nodeIds) {
        excluded = nodeIds;
        // Closing them through the group would make it close every later channel too.
        for (Channel channel : channels) {
            Connection connection = channel.pipeline().get(Connection.class);
            if (connection != null && isExcluded(connection.theirs())) {
                var unused = channel.close();
            }
        }
    }

    private boolean isExcluded(@Nullable Greeting theirs) {
        return theirs != null && theirs.service() != Service.FORMING.code() && excluded.test(theirs.nodeId());
    }

    /** Binds the peer port, and returns its address. It stays open to the last: a refusal tells others of a death. */
    public InetSocketAddress listen(InetSocketAddress address) throws IOException {
        ChannelFuture bound = new ServerBootstrap()
                .group(control)
                .channelFactory(epoll ? EpollServerSocketChannel::new : NioServerSocketChannel::new)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childHandler(connections(this::greeted))
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
        channels.add(bound.channel());
        return (InetSocketAddress) bound.channel().localAddress();
    }

    private void greeted(Connection connection, Greeting theirs) {
        Greeting ours = greeting(theirs.service());
        ServiceLinks service = services.get(theirs.service());
        String objection = ours.whyRejects(theirs);
        if (service == null || (ours.clusterId().isEmpty() && theirs.service() != Service.FORMING.code())) {
            // A node that is still starting cannot say yet whether the caller is one of its own.
            connection.close();
        } else if (objection != null) {
            connection.greet(ours);
            connection.reject(objection);
        } else if (isExcluded(theirs)) {
            connection.close();
        } else {
            service.adopt(connection, theirs);
        }
    }

    Greeting greeting(byte service) {
        Self now = self;
        return new Greeting(service, Greeting.LOWEST_VERSION, Greeting.HIGHEST_VERSION, now.nodeId(), now.clusterId());
    }

    ChannelFuture connect(EventLoop loop, InetSocketAddress address, BiConsumer<Connection, Greeting> onGreeting) {
        return new Bootstrap()
                .group(loop)
                .channelFactory(epoll ? EpollSocketChannel::new : NioSocketChannel::new)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MS)
                .disableResolver()
                .handler(connections(onGreeting))
                .connect(address);
    }

    private ChannelHandler connections(BiConsumer<Connection, Greeting> onGreeting) {
        return new ChannelInitializer<SocketChannel>() {
            @Override
            protected void initChannel(SocketChannel channel) {
                channel.config().setTcpNoDelay(true).setKeepAlive(true);
                new Connection(channel, tls, complaints, onGreeting).install();
                channels.add(channel);
            }
        };
    }

    @Override
    public void close() {
        names.close();
        channels.close().awaitUninterruptibly(STOP_TIMEOUT_MS);
        control.shutdownGracefully(0, STOP_TIMEOUT_MS, TimeUnit.MILLISECONDS).awaitUninterruptibly(STOP_TIMEOUT_MS);
    }
}
