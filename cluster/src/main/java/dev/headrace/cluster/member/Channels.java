package dev.headrace.cluster.member;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.format.FormatException;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens and accepts a node's channels, and closes those that are left when it stops. The control loop owns it. */
final class Channels {
    private static final Logger LOG = LoggerFactory.getLogger(Channels.class);
    private static final int ANY_NODE = -1;

    private final Peers peers;
    private final int localNodeId;
    private final Channel.Handler inbound;
    private final Set<Linked> linked = new LinkedHashSet<>();
    private boolean closed;

    Channels(Peers peers, int localNodeId, Channel.Handler inbound) {
        this.peers = peers;
        this.localNodeId = localNodeId;
        this.inbound = inbound;
    }

    void accept() {
        peers.accept(() -> new Linked(ANY_NODE, inbound));
    }

    Channel open(ClusterNode node, Channel.Handler handler) {
        if (node.id() == localNodeId) {
            var near = new Local(handler);
            var far = new Local(inbound);
            near.other = far;
            far.other = near;
            near.later(() -> handler.opened(near));
            return near;
        }
        var channel = new Linked(node.id(), handler);
        peers.dial(node.addresses().peer().host(), node.addresses().peer().port(), channel);
        return channel;
    }

    void close() {
        closed = true;
        List.copyOf(linked).forEach(Linked::close);
    }

    /** A node talks to itself as to any other, but needs no network for it. */
    private final class Local implements Channel {
        private final Handler handler;
        private Local other = this;
        private boolean ended;

        Local(Handler handler) {
            this.handler = handler;
        }

        @Override
        public void send(Message message) {
            if (!ended) {
                other.later(() -> other.handler.received(other, message));
            }
        }

        @Override
        public void close() {
            ended = true;
            other.later(() -> {
                other.ended = true;
                other.handler.ended(other, Link.End.BROKEN);
            });
        }

        private void later(Runnable event) {
            peers.loop().execute(() -> {
                if (!ended && !closed) {
                    event.run();
                }
            });
        }
    }

    private final class Linked implements Channel, Link.Listener {
        private final int expectedNodeId;
        private final Handler handler;
        private @Nullable Link link;
        private boolean ended;

        Linked(int expectedNodeId, Handler handler) {
            this.expectedNodeId = expectedNodeId;
            this.handler = handler;
        }

        @Override
        public void send(Message message) {
            Link open = link;
            if (open != null) {
                open.send(Unpooled.wrappedBuffer(MessageFormat.encode(message)));
                open.flush();
            }
        }

        @Override
        public void close() {
            ended = true;
            linked.remove(this);
            if (link != null) {
                link.close();
                link = null;
            }
        }

        @Override
        public void opened(Link opened, Hello peer) {
            link = opened;
            if (ended || closed) {
                close();
            } else if (expectedNodeId != ANY_NODE && peer.nodeId() != expectedNodeId) {
                closed(Link.End.REJECTED, "another node has its address");
            } else {
                linked.add(this);
                handler.opened(this);
            }
        }

        @Override
        public void received(ByteBuf message) {
            byte[] bytes = ByteBufUtil.getBytes(message);
            message.release();
            if (ended) {
                return;
            }
            try {
                handler.received(this, MessageFormat.decode(bytes));
            } catch (FormatException e) {
                LOG.warn("Closing a control link, because a message on it {}", e.getMessage());
                closed(Link.End.BROKEN, "unreadable message");
            }
        }

        @Override
        public void closed(Link.End end, String detail) {
            boolean heard = ended || closed;
            close();
            if (!heard) {
                LOG.debug("A control link ended as {}: {}", end, detail);
                handler.ended(this, end);
            }
        }
    }
}
