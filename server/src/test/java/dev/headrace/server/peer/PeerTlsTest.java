package dev.headrace.server.peer;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.headrace.protocol.LeakCheck;
import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import dev.headrace.protocol.peer.Service;
import dev.headrace.server.Logged;
import dev.headrace.server.tls.BadMaterial;
import dev.headrace.server.tls.Certified;
import dev.headrace.server.tls.MaterialWatch;
import dev.headrace.server.tls.TestCertificates;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.nio.NioIoHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Links under mutual TLS, and what each end says when there can be none. */
@ExtendWith(LeakCheck.class)
class PeerTlsTest {
    private final EventLoopGroup loops = new MultiThreadIoEventLoopGroup(
            1, Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    private final MaterialWatch watch = new MaterialWatch(Clock.systemUTC());
    private final List<PeerNetwork> networks = new ArrayList<>();
    private final Logged log = new Logged();
    private final Recorder caller = new Recorder();
    private final Recorder callee = new Recorder();
    private TestCertificates ours;
    private TestCertificates theirs;

    @TempDir
    Path directory;

    @BeforeEach
    void makeAuthorities() {
        ours = new TestCertificates(directory, "ours");
        theirs = new TestCertificates(directory, "theirs");
    }

    @AfterEach
    void close() {
        networks.forEach(PeerNetwork::close);
        loops.shutdownGracefully(0, 1, MINUTES).awaitUninterruptibly();
        watch.close();
        log.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"CONTROL", "REPLICATION"})
    void messagesOfAnySizeArriveWholeAndInOrder(Service service) throws Exception {
        var random = new Random(1);
        List<byte[]> sent = IntStream.concat(IntStream.of(0, 1, 16_380, 3 << 20, 0), random.ints(100, 0, 40_000))
                .mapToObj(byte[]::new)
                .toList();
        sent.forEach(random::nextBytes);
        Peers peers = dial(member("a"), listen(member("b")), service);
        Link link = caller.link.join();

        peers.loop().execute(() -> {
            sent.forEach(bytes -> link.send(Unpooled.wrappedBuffer(bytes)));
            link.flush();
        });

        for (byte[] bytes : sent) {
            assertThat(callee.messages.poll(1, MINUTES)).isEqualTo(bytes);
        }
        peers.loop().execute(link::close);
        assertThat(callee.end.join()).isEqualTo(Link.End.BROKEN);
        assertThat(log.with("WARN")).isEmpty();
    }

    /** A batch's buffer is shared with the disk and with other followers, and TLS joins small writes. */
    @Test
    void sendingWritesNothingIntoThePartsOfAMessage() throws Exception {
        Peers peers = dial(member("a"), listen(member("b")), Service.REPLICATION);
        Link link = caller.link.join();
        byte[] shared = new byte[64 << 10];

        peers.loop().execute(() -> {
            ByteBuf roomy = Unpooled.wrappedBuffer(shared).setIndex(0, 20_000);
            link.send(roomy, Unpooled.wrappedBuffer(new byte[] {1, 2, 3}));
            link.flush();
        });

        assertThat(callee.messages.poll(1, MINUTES)).hasSize(20_003);
        assertThat(shared).containsOnly(0);
    }

    @Test
    void aLinkThatHasClosedIsForgotten() throws IOException {
        Path trusted = trusting(ours, theirs);
        Path fixed = Files.copy(trusted, directory.resolve("fixed.crt"));
        PeerNetwork from = node("a", ours.issue("CN=a"), trusted);
        int port = listen(node("b", theirs.issue("CN=b"), fixed));
        Peers peers = dial(from, port, Service.CONTROL);
        peers.loop().execute(caller.link.join()::close);
        caller.end.join();
        var lasting = new Recorder();
        peers.loop().execute(() -> peers.dial("127.0.0.1", port, lasting));
        lasting.link.join();

        Files.writeString(trusted, Files.readString(ours.authorityFile()));

        assertThat(lasting.end.join()).isEqualTo(Link.End.BROKEN);
        log.expect(1, "Ended the connections that rested on an authority which is no longer trusted: 1");
    }

    @Test
    void aPortWithoutAListenerIsStillARefusal() throws IOException {
        try (var bound = new Socket()) {
            bound.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            dial(member("a"), bound.getLocalPort(), Service.CONTROL);

            assertThat(caller.end.join()).isEqualTo(Link.End.REFUSED);
        }
    }

    @Test
    void aServiceThatHasNotStartedIsNeitherARefusalNorARejection() throws IOException {
        dial(member("a"), listen(member("b")), Service.REPORTS);

        assertThat(caller.end.join()).isEqualTo(Link.End.BROKEN);
        assertThat(log.with("WARN")).isEmpty();
    }

    @Test
    void aCallerOfAnotherAuthorityIsRejected() throws IOException {
        String why = rejection(node("a", theirs.issue("CN=a"), trusting(ours, theirs)), member("b"));

        assertThat(why).contains("it refused this node's certificate 'CN=a' from the authority 'CN=theirs'");
        log.expect(1, "its certificate 'CN=a' is from the authority 'CN=theirs'", "has only 'CN=ours'");
    }

    @Test
    void aListenerOfAnotherAuthorityIsRejected() throws IOException {
        String why = rejection(member("a"), node("b", theirs.issue("CN=b"), trusting(ours, theirs)));

        assertThat(why).contains("its certificate 'CN=b' is from the authority 'CN=theirs'");
        log.expect(1, "it refused this node's certificate 'CN=b'");
    }

    @Test
    void anAuthoritysNameIsNotEnough() throws IOException {
        var namesake = new TestCertificates(directory.resolve("namesake"), "ours");

        rejection(node("a", namesake.issue("CN=a"), trusting(ours, namesake)), member("b"));

        log.expect(1, "its certificate 'CN=a' is not accepted");
    }

    @Test
    void aCertificateThatExpiresWhileItsNodeRunsIsRejected() throws IOException {
        PeerNetwork listener = member("b");
        // It must still be valid when its node starts, and its end is rounded down to a second.
        Certified brief =
                ours.issue("CN=a", Instant.now().minusSeconds(60), Instant.now().plusSeconds(4));
        PeerNetwork expiring = node("a", brief, ours.authorityFile());
        await().atMost(Duration.ofMinutes(1)).until(() -> Instant.now().isAfter(brief.expiry()));

        String why = rejection(expiring, listener);

        assertThat(why).contains("it refused this node's certificate 'CN=a', which expired at " + brief.expiry());
        log.expect(1, "its certificate 'CN=a' expired at " + brief.expiry());
    }

    @Test
    void aCallerWithoutTlsIsToldOfIt() throws IOException {
        assertThat(rejection(network(null), member("b"))).isEqualTo(Handshakes.ONLY_THERE);
        log.expect(1, Handshakes.ONLY_HERE);
    }

    @Test
    void aListenerWithoutTlsIsToldOfIt() throws IOException {
        assertThat(rejection(member("a"), network(null))).isEqualTo(Handshakes.ONLY_HERE);
        log.expect(1, Handshakes.ONLY_THERE);
    }

    @Test
    void filesThatCannotWorkAreRefusedAtOnce() {
        Instant past = Instant.now().minusSeconds(60);
        assertThatThrownBy(() -> node("a", ours.issue("CN=a", past, past), ours.authorityFile()))
                .isInstanceOf(BadMaterial.class)
                .hasMessageContaining("expired at");
        assertThatThrownBy(() -> node("a", theirs.issue("CN=a"), ours.authorityFile()))
                .hasMessageContainingAll("Other nodes would not admit this one", "a.pem", "'CN=theirs'");
        assertThatThrownBy(() -> PeerTlsSettings.of(Map.of(PeerTlsSettings.KEYSTORE_NAME, "a.pem")))
                .hasMessageContaining("also needs peer.ssl.truststore.location");
        assertThatThrownBy(() -> PeerTlsSettings.of(Map.of("peer.ssl.key.password", "secret")))
                .hasMessageContaining("also needs peer.ssl.keystore.location");
    }

    private String rejection(PeerNetwork from, PeerNetwork to) throws IOException {
        dial(from, listen(to), Service.CONTROL);
        assertThat(caller.end.join()).as(caller.detail).isEqualTo(Link.End.REJECTED);
        assertThat(caller.link).isNotDone();
        assertThat(callee.threads).isEmpty();
        return caller.detail;
    }

    private Path trusting(TestCertificates one, TestCertificates other) throws IOException {
        return Files.writeString(
                directory.resolve("both.crt"),
                Files.readString(one.authorityFile()) + Files.readString(other.authorityFile()));
    }

    private PeerNetwork member(String name) throws BadMaterial {
        return node(name, ours.issue("CN=" + name), ours.authorityFile());
    }

    private PeerNetwork node(String name, Certified own, Path trusted) throws BadMaterial {
        var files = PeerTlsSettings.of(Map.of(
                PeerTlsSettings.KEYSTORE_NAME, ours.writePem(name, own).toString(),
                PeerTlsSettings.TRUSTSTORE_NAME, trusted.toString()));
        return network(new PeerTls(files, List.of(), watch));
    }

    private PeerNetwork network(PeerTls tls) {
        var network = new PeerNetwork(loops.next(), 1 << 20, tls);
        networks.add(network);
        network.identify("cluster", networks.size());
        return network;
    }

    private int listen(PeerNetwork network) throws IOException {
        network.peers(Service.CONTROL).accept(() -> callee);
        network.peers(Service.REPLICATION).accept(() -> callee);
        return network.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .getPort();
    }

    private Peers dial(PeerNetwork from, int port, Service service) {
        Peers peers = from.peers(service);
        peers.loop().execute(() -> peers.dial("127.0.0.1", port, caller));
        return peers;
    }
}
