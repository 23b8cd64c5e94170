package dev.headrace.replication.simulation;

import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import dev.headrace.protocol.peer.Service;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Supplier;

/**
 * Links that behave as TCP's do. What is sent into a cut is held, and arrives when that heals, however late. A process
 * that ends resets its links and refuses new ones; a machine without power says nothing.
 */
final class Network {
    static final String CLUSTER_ID = "simulated-cluster-id-A";

    private static final int DIAL_TIMEOUT_MS = 3_000;
    private static final int MAX_NODES = 24;

    private final World world;
    private final Buffers buffers;
    private final int[][] cuts = new int[MAX_NODES][MAX_NODES];
    private final boolean[] unpowered = new boolean[MAX_NODES];
    private final List<Port> ports = new ArrayList<>();
    private final List<Socket> sockets = new ArrayList<>();
    private final Map<String, Integer> nodesByHost = new HashMap<>();
    private final int usualDelayUs;

    Network(World world, Buffers buffers) {
        this.world = world;
        this.buffers = buffers;
        this.usualDelayUs = world.spread(200, 20_000);
    }

    /** The node takes the address from any that had it. */
    void plugIn(int node, String host) {
        nodesByHost.put(host, node);
    }

    long delayUs() {
        return 50L + world.random.nextInt(world.chance(0.003) ? 300_000 : usualDelayUs);
    }

    boolean carries(int from, int to) {
        return cuts[from][to] == 0 && !unpowered[from] && !unpowered[to];
    }

    void cut(int from, int to, long durationMs) {
        cuts[from][to]++;
        world.afterMs(durationMs, () -> {
            cuts[from][to]--;
            resume();
        });
    }

    void setPowered(int node, boolean powered) {
        unpowered[node] = !powered;
        resume();
    }

    private void resume() {
        sockets.removeIf(socket -> socket.closed && socket.inFlight.isEmpty());
        sockets.forEach(Socket::pump);
    }

    /** Breaks one of the node's links. Each end learns of it by itself. */
    void resetALinkOf(int node) {
        List<Socket> open = sockets.stream()
                .filter(socket -> socket.port.node == node && !socket.closed && socket.other != null)
                .toList();
        if (!open.isEmpty()) {
            Socket socket = world.pick(open);
            socket.inFlight.clear();
            socket.close();
        }
    }

    Peers open(int node, Service service, Scheduler loop) {
        var port = new Port(node, service, loop);
        ports.add(port);
        return port;
    }

    /** The node's process has ended. If its machine has lost power, the others find out only when they next send. */
    void closeAll(int node) {
        ports.stream().filter(port -> port.node == node).forEach(port -> port.gone = true);
        ports.removeIf(port -> port.gone);
        for (Socket socket : List.copyOf(sockets)) {
            if (socket.port.node == node) {
                if (unpowered[node] || world.chance(0.5)) {
                    socket.inFlight.clear();
                }
                socket.end(Link.End.BROKEN, !unpowered[node]);
            }
        }
    }

    private final class Port implements Peers {
        final int node;
        final Service service;
        final Scheduler loop;
        Supplier<Link.Listener> listeners;
        boolean gone;

        Port(int node, Service service, Scheduler loop) {
            this.node = node;
            this.service = service;
            this.loop = loop;
        }

        @Override
        public Scheduler loop() {
            return loop;
        }

        @Override
        public void accept(Supplier<Link.Listener> supplier) {
            listeners = supplier;
        }

        @Override
        public void dial(String host, int port, Link.Listener listener) {
            if (gone) {
                return;
            }
            var socket = new Socket(this, nodesByHost.get(host), listener);
            socket.transmit(socket::knock);
            world.afterMs(DIAL_TIMEOUT_MS, () -> {
                if (!socket.opened) {
                    socket.close();
                }
            });
        }
    }

    /** One end of a link. */
    private final class Socket implements Link {
        final Port port;
        final int remote;
        final Queue<Runnable> inFlight = new ArrayDeque<>();
        final List<byte[]> unflushed = new ArrayList<>();
        Listener listener;
        Socket other;
        boolean opened;
        boolean closed;
        boolean pumping;

        Socket(Port port, int remote, Listener listener) {
            this.port = port;
            this.remote = remote;
            this.listener = listener;
            sockets.add(this);
        }

        /** Runs when the dial reaches the other machine. */
        void knock() {
            Port target = ports.stream()
                    .filter(each -> each.node == remote && each.service == port.service)
                    .findFirst()
                    .orElse(null);
            if (target == null) {
                world.afterUs(delayUs(), () -> {
                    if (carries(remote, port.node)) {
                        end(End.REFUSED, false);
                    }
                });
            } else if (!closed) {
                other = new Socket(target, port.node, null);
                other.other = this;
                target.loop.execute(other::answer);
            }
        }

        void answer() {
            if (closed || port.listeners == null) {
                close();
                return;
            }
            listener = port.listeners.get();
            transmit(() -> other.whileOpen(other::greet));
            greet();
        }

        void greet() {
            opened = true;
            listener.opened(this, new Hello(CLUSTER_ID, remote, (short) 1));
        }

        void whileOpen(Runnable task) {
            if (closed) {
                transmit(() -> other.end(End.BROKEN, false));
                sockets.remove(this);
                sockets.add(this);
                return;
            }
            port.loop.execute(() -> {
                if (!closed) {
                    task.run();
                }
            });
        }

        @Override
        public void send(ByteBuf... parts) {
            int size = 0;
            for (ByteBuf part : parts) {
                size += part.readableBytes();
            }
            var message = new byte[size];
            int at = 0;
            for (ByteBuf part : parts) {
                part.getBytes(part.readerIndex(), message, at, part.readableBytes());
                at += part.readableBytes();
                part.release();
            }
            if (!closed) {
                unflushed.add(message);
            }
        }

        @Override
        public void flush() {
            for (byte[] message : unflushed) {
                transmit(() -> other.whileOpen(() -> other.listener.received(buffers.wrap(message))));
            }
            unflushed.clear();
        }

        @Override
        public void close() {
            end(End.BROKEN, true);
        }

        void end(End why, boolean tellsOther) {
            if (closed) {
                return;
            }
            closed = true;
            unflushed.clear();
            if (tellsOther && other != null) {
                transmit(() -> other.port.loop.execute(() -> other.end(End.BROKEN, false)));
            }
            if (listener != null) {
                port.loop.execute(() -> listener.closed(why, "simulated"));
            }
        }

        void transmit(Runnable arrival) {
            inFlight.add(arrival);
            pump();
        }

        void pump() {
            if (pumping || inFlight.isEmpty()) {
                return;
            }
            pumping = true;
            world.afterUs(delayUs(), () -> {
                pumping = false;
                if (carries(port.node, remote)) {
                    for (int count = world.between(1, 8); count > 0 && !inFlight.isEmpty(); count--) {
                        inFlight.remove().run();
                    }
                    pump();
                }
            });
        }
    }
}
