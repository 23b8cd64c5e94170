package dev.headrace.systemtests.faults;

import dev.headrace.systemtests.harness.Broker;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/** Connections to a test's own node that never read, and never block the test. */
final class Crowd implements AutoCloseable {
    private record Member(SocketChannel socket, ByteBuffer unsent) {}

    private final Broker broker;
    private final List<Member> members = new ArrayList<>();

    Crowd(Broker broker) {
        this.broker = broker;
    }

    /** Each sends as much of the bytes as its socket takes. */
    void add(int count, byte[] bytes) throws IOException {
        for (int i = 0; i < count; i++) {
            var member = new Member(SocketChannel.open(), ByteBuffer.wrap(bytes));
            members.add(member);
            // Small buffers keep the kernel's memory small, and leave the replies to the node.
            member.socket()
                    .setOption(StandardSocketOptions.SO_RCVBUF, 4096)
                    .setOption(StandardSocketOptions.SO_SNDBUF, 32 * 1024)
                    .setOption(StandardSocketOptions.SO_LINGER, 0)
                    .connect(broker.address());
            member.socket().configureBlocking(false);
            push(member);
        }
    }

    /** Sends more, where there is room for it. */
    void push() {
        members.forEach(Crowd::push);
    }

    private static void push(Member member) {
        ByteBuffer unsent = member.unsent();
        try {
            if (unsent.hasRemaining()) {
                // The JDK copies all that it is offered, however little the socket takes.
                ByteBuffer piece = unsent.slice().limit(Math.min(unsent.remaining(), 64 * 1024));
                unsent.position(unsent.position() + member.socket().write(piece));
            }
        } catch (IOException cutOffByTheNode) {
            unsent.position(unsent.limit());
        }
    }

    @Override
    public void close() throws IOException {
        for (Member member : members) {
            member.socket().close();
        }
    }
}
