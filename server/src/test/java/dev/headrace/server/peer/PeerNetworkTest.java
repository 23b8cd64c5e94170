package dev.headrace.server.peer;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.LeakCheck;
import dev.headrace.protocol.peer.Hello;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import dev.headrace.protocol.peer.Service;
import dev.headrace.server.network.Network;
import dev.headrace.server.network.NetworkLimits;
import dev.headrace.server.network.Traffic;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(LeakCheck.class)
class PeerNetworkTest {
    private static final String HOST = "127.0.0.1";

    private final Network clients =
            new Network(1, new NetworkLimits(1 << 20, 1 << 24, 1 << 24, 60_000, 100, 100), new Traffic());
    private final PeerNetwork here = new PeerNetwork(clients.loop(), 1 << 20, null);
    private final PeerNetwork there = new PeerNetwork(clients.loop(), 1 << 20, null);
    private final Recorder caller = new Recorder();
    private final Recorder callee = new Recorder();
    private int port;

    @BeforeEach
    void listen() throws IOException {
        here.identify("ours", 1);
        there.identify("ours", 2);
        port = there.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .getPort();
    }

    @AfterEach
    void close() {
        here.close();
        there.close();
        clients.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"CONTROL", "REPLICATION"})
    void messagesOfAnySizeArriveWholeInOrderOnTheServicesThread(Service service) throws InterruptedException {
        var random = new Random(1);
        List<byte[]> sent = IntStream.concat(IntStream.of(0, 1, 65_532, 5 << 20, 0), random.ints(300, 0, 40_000))
                .mapToObj(byte[]::new)
                .toList();
        sent.forEach(random::nextBytes);
        there.peers(service).accept(() -> callee);
        Peers peers = dial(service, "localhost");
        Link link = caller.link.join();

        peers.loop().execute(() -> {
            for (byte[] bytes : sent) {
                int half = bytes.length / 2;
                link.send(
                        Unpooled.wrappedBuffer(bytes, 0, half),
                        Unpooled.wrappedBuffer(bytes, half, bytes.length - half));
            }
            link.flush();
        });

        for (byte[] bytes : sent) {
            assertThat(callee.messages.poll(1, MINUTES)).isEqualTo(bytes);
        }
        peers.loop().execute(link::close);
        assertThat(callee.end.join()).isEqualTo(Link.End.BROKEN);
        assertThat(caller.peer).isEqualTo(new Hello("ours", 2, (short) 1));
        assertThat(callee.peer).isEqualTo(new Hello("ours", 1, (short) 1));
        assertThat(callee.threads)
                .containsExactly(CompletableFuture.supplyAsync(
                                Thread::currentThread, there.peers(service).loop())
                        .join());
    }

    @Test
    void anotherClusterIsRejected() {
        there.identify("theirs", 2);
        there.peers(Service.CONTROL).accept(() -> callee);
        dial(Service.CONTROL, HOST);

        assertThat(caller.end.join()).isEqualTo(Link.End.REJECTED);
        assertThat(caller.detail).contains("ours", "theirs");
        assertThat(callee.threads).isEmpty();
    }

    @Test
    void theHighestSharedVersionIsSpokenAndNoneIsRejected() {
        byte service = Service.FORMING.code();
        var older = new Greeting(service, (short) 1, (short) 2, 1, "ours");
        var newer = new Greeting(service, (short) 2, (short) 5, 2, "theirs");
        var newest = new Greeting(service, (short) 3, (short) 6, 3, "ours");

        assertThat(older.whyRejects(newer)).isNull();
        assertThat(List.of(older.hear(newer), newer.hear(older))).allMatch(hello -> hello.version() == 2);
        assertThat(older.whyRejects(newest)).contains("3 to 6", "1 to 2");
        assertThat(newest.whyRejects(older)).isNotNull();
    }

    @Test
    void anExcludedNodeLosesItsLinksAndMayOnlyAskWhy() {
        here.identify("cluster", 7);
        there.identify("cluster", 8);
        there.peers(Service.CONTROL).accept(Recorder::new);
        there.peers(Service.FORMING).accept(Recorder::new);
        dial(Service.CONTROL, HOST);
        caller.link.join();

        there.exclude(nodeId -> nodeId == 7);
        assertThat(caller.end.join()).isEqualTo(Link.End.BROKEN);
        assertThat(opens(Service.CONTROL)).isFalse();
        assertThat(opens(Service.FORMING)).isTrue();

        here.identify("cluster", 9);
        assertThat(opens(Service.CONTROL)).isTrue();
    }

    private boolean opens(Service service) {
        var attempt = new Recorder();
        Peers peers = here.peers(service);
        peers.loop().execute(() -> peers.dial(HOST, port, attempt));
        CompletableFuture.anyOf(attempt.link, attempt.end).join();
        return attempt.link.isDone();
    }

    @Test
    void aServiceThatHasNotStartedIsNoRefusal() {
        dial(Service.REPLICATION, HOST);

        assertThat(caller.end.join()).isEqualTo(Link.End.BROKEN);
    }

    @Test
    void aPortWithoutAListenerIsARefusal() throws IOException {
        try (var bound = new Socket()) {
            bound.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            port = bound.getLocalPort();
            dial(Service.CONTROL, HOST);

            assertThat(caller.end.join()).isEqualTo(Link.End.REFUSED);
        }
    }

    @Test
    void aNameThatDoesNotResolveIsNoRefusal() {
        // The JDK turns this one down without asking any server.
        dial(Service.CONTROL, "[no-address]");

        assertThat(caller.end.join()).isEqualTo(Link.End.BROKEN);
        assertThat(caller.detail).contains("does not resolve");
    }

    @Test
    void garbageEndsOnlyItsOwnConnection() throws Exception {
        there.peers(Service.CONTROL).accept(() -> callee);
        Peers peers = dial(Service.CONTROL, HOST);
        Link link = caller.link.join();
        there.peers(Service.CONTROL).accept(Recorder::new);

        for (String garbage : List.of("GET / HTTP/1.1\r\n\r\n", "\0\0\0\2hi", "\0\0\0\20sixteen letters!")) {
            try (Socket socket = connect()) {
                socket.getOutputStream().write(garbage.getBytes(StandardCharsets.US_ASCII));
                assertThat(socket.getInputStream().read()).isEqualTo(-1);
            }
        }
        try (Socket socket = connect()) {
            byte[] greeting =
                    ByteBufUtil.getBytes(here.greeting(Service.CONTROL.code()).encode());
            var out = new DataOutputStream(socket.getOutputStream());
            out.writeInt(greeting.length);
            out.write(greeting);
            assertThat(socket.getInputStream().readNBytes(4 + greeting.length)).hasSize(4 + greeting.length);
            out.writeInt(Integer.MAX_VALUE);
            assertThat(socket.getInputStream().read()).isEqualTo(-1);
        }

        peers.loop().execute(() -> {
            link.send(Unpooled.wrappedBuffer(new byte[] {7}));
            link.flush();
        });
        assertThat(callee.messages.poll(1, MINUTES)).containsExactly(7);
    }

    private Socket connect() throws IOException {
        var socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(60_000);
        return socket;
    }

    private Peers dial(Service service, String host) {
        Peers peers = here.peers(service);
        peers.loop().execute(() -> peers.dial(host, port, caller));
        return peers;
    }
}
