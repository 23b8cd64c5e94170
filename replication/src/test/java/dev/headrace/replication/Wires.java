package dev.headrace.replication;

import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToIntBiFunction;

/** Links that deliver at once, except in the directions that a test has cut; there messages wait until it mends them. */
final class Wires {
    private record Direction(int from, int to) {}

    private record Held(Direction direction, Runnable delivery) {}

    private final FakeScheduler loop;
    private final ToIntBiFunction<String, Integer> nodeAt;
    private final Map<Integer, Supplier<Link.Listener>> listening = new HashMap<>();
    private final Set<Direction> cut = new HashSet<>();
    private final List<Held> held = new ArrayList<>();

    Wires(FakeScheduler loop, ToIntBiFunction<String, Integer> nodeAt) {
        this.loop = loop;
        this.nodeAt = nodeAt;
    }

    void cut(int from, int to) {
        cut.add(new Direction(from, to));
    }

    void mend(int from, int to) {
        cut.remove(new Direction(from, to));
        List<Held> waiting = List.copyOf(held);
        held.clear();
        waiting.forEach(message -> carry(message.direction(), message.delivery()));
    }

    private void carry(Direction direction, Runnable delivery) {
        if (cut.contains(direction)) {
            held.add(new Held(direction, delivery));
        } else {
            loop.execute(delivery);
        }
    }

    Peers of(int node) {
        return new Peers() {
            @Override
            public Scheduler loop() {
                return loop;
            }

            @Override
            public void dial(String host, int port, Link.Listener listener) {
                int target = nodeAt.applyAsInt(host, port);
                carry(new Direction(node, target), () -> connect(node, listener, target));
            }

            @Override
            public void accept(Supplier<Link.Listener> listeners) {
                listening.put(node, listeners);
            }
        };
    }

    private void connect(int node, Link.Listener listener, int target) {
        if (!listening.containsKey(target)) {
            listener.closed(Link.End.BROKEN, "not listening");
            return;
        }
        var near = new Side(new Direction(node, target), listener);
        var far = new Side(new Direction(target, node), listening.get(target).get());
        near.other = far;
        far.other = near;
        far.listener.opened(far, new Hello("cluster", node, (short) 1));
        near.listener.opened(near, new Hello("cluster", target, (short) 1));
    }

    private final class Side implements Link {
        private final Direction direction;
        private final Link.Listener listener;
        private Side other;
        private boolean closed;

        Side(Direction direction, Link.Listener listener) {
            this.direction = direction;
            this.listener = listener;
        }

        @Override
        public void send(ByteBuf... parts) {
            ByteBuf message = Unpooled.wrappedBuffer(
                            new byte
                                    [List.of(parts).stream()
                                            .mapToInt(ByteBuf::readableBytes)
                                            .sum()])
                    .clear();
            for (ByteBuf part : parts) {
                message.writeBytes(part, part.readerIndex(), part.readableBytes());
                part.release();
            }
            if (!closed) {
                carry(direction, () -> other.receive(message));
            }
        }

        private void receive(ByteBuf message) {
            if (!closed) {
                listener.received(message);
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {
            if (!closed) {
                closed = true;
                loop.execute(() -> listener.closed(Link.End.BROKEN, "closed"));
                carry(direction, other::close);
            }
        }
    }
}
