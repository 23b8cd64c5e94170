package dev.headrace.server.peer;

import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import dev.headrace.protocol.peer.Service;
import dev.headrace.server.network.ConnectionErrors;
import dev.headrace.server.network.LoopScheduler;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoop;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Opens and takes the links of one service, on that service's event loop. */
@SuppressWarnings("FutureReturnValueIgnored") // Each future here is only given a callback.
final class ServiceLinks implements Peers {
    private final PeerNetwork network;
    private final Service service;
    private final EventLoop loop;
    private final Scheduler scheduler;
    private final int maxMessageBytes;
    private volatile @Nullable Supplier<Link.Listener> listeners;

    ServiceLinks(PeerNetwork network, Service service, EventLoop loop, int maxMessageBytes) {
        this.network = network;
        this.service = service;
        this.loop = loop;
        this.scheduler = new LoopScheduler(loop);
        this.maxMessageBytes = maxMessageBytes;
    }

    @Override
    public Scheduler loop() {
        return scheduler;
    }

    @Override
    public void accept(Supplier<Link.Listener> listeners) {
        this.listeners = listeners;
    }

    /** Called on the loop that accepted the connection, while that is still reading from it. */
    void adopt(Connection connection, Greeting theirs) {
        Channel channel = connection.channel();
        if (loop.inEventLoop()) {
            answer(connection, theirs);
            return;
        }
        channel.deregister()
                .addListener(left -> loop.register(channel).addListener(arrived -> {
                    if (arrived.isSuccess()) {
                        answer(connection, theirs);
                    }
                }));
    }

    private void answer(Connection connection, Greeting theirs) {
        Supplier<Link.Listener> taker = listeners;
        if (taker == null || !connection.channel().isActive()) {
            connection.close();
            return;
        }
        Greeting ours = network.greeting(service.code());
        connection.reportTo(taker.get());
        connection.greet(ours);
        connection.open(ours.hear(theirs), maxMessageBytes);
    }

    @Override
    public void dial(String host, int port, Link.Listener listener) {
        network.names()
                .resolve(host)
                .whenCompleteAsync(
                        (List<InetAddress> addresses, Throwable failure) -> {
                            if (failure != null) {
                                ConnectionErrors.trace("peer", host, failure);
                                listener.closed(Link.End.BROKEN, "its name does not resolve");
                            } else {
                                connect(addresses.iterator(), port, listener, Link.End.REFUSED);
                            }
                        },
                        scheduler);
    }

    /** Tries a name's addresses in turn. Only a refusal from every one of them shows that the process is gone. */
    private void connect(Iterator<InetAddress> addresses, int port, Link.Listener listener, Link.End soFar) {
        Greeting ours = network.greeting(service.code());
        var address = new InetSocketAddress(addresses.next(), port);
        ChannelFuture attempt = network.connect(loop, address, (link, theirs) -> answered(link, ours, theirs));
        attempt.addListener(done -> {
            if (attempt.isSuccess()) {
                connected(attempt.channel(), ours, listener);
                return;
            }
            ConnectionErrors.trace("peer", address, attempt.cause());
            boolean refused = isRefusal(attempt.cause());
            Link.End end = refused ? soFar : Link.End.BROKEN;
            if (addresses.hasNext()) {
                connect(addresses, port, listener, end);
            } else {
                listener.closed(
                        end,
                        refused
                                ? "connection refused"
                                : String.valueOf(attempt.cause().getMessage()));
            }
        });
    }

    private static void connected(Channel channel, Greeting ours, Link.Listener listener) {
        Connection connection = channel.pipeline().get(Connection.class);
        connection.reportTo(listener);
        if (channel.localAddress().equals(channel.remoteAddress())) {
            // TCP does this now and then when nothing listens on a local port, and it keeps the port from its owner.
            connection.end(Link.End.BROKEN, "the socket connected to itself");
        } else {
            connection.greet(ours);
        }
    }

    private void answered(Connection connection, Greeting ours, Greeting theirs) {
        String objection = ours.whyRejects(theirs);
        if (objection != null) {
            connection.reject(objection);
        } else {
            connection.open(ours.hear(theirs), maxMessageBytes);
        }
    }

    /** Timeouts have the same class. The system's words may be translated, but epoll also gives the number. */
    private static boolean isRefusal(Throwable failure) {
        String message = String.valueOf(failure.getMessage());
        return failure instanceof ConnectException
                && (message.contains("Connection refused") || message.contains("error(-111)"));
    }
}
