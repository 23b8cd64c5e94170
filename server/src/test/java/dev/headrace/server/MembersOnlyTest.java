package dev.headrace.server;

import static dev.headrace.server.peer.PeerTlsSettings.KEYSTORE_NAME;
import static dev.headrace.server.peer.PeerTlsSettings.TRUSTSTORE_NAME;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.server.listeners.ListenerOption;
import dev.headrace.server.peer.PeerTls;
import dev.headrace.server.tls.Certified;
import dev.headrace.server.tls.TestCertificates;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whom a running node lets in on its peer and Raft ports. It also has a listener that takes clients' certificates. */
class MembersOnlyTest {
    private static final String PASSWORD = "of-the-node's-key";

    private enum Port {
        /** A greeting for the forming service. */
        PEER("peer", "0000000e" + "4852504c" + "01" + "00010001" + "ffffffff" + "00"),
        /** HTTP/2's preface. */
        RAFT("Raft", HexFormat.of().formatHex("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(US_ASCII)));

        final String label;
        final String opening;

        Port(String label, String opening) {
            this.label = label;
            this.opening = opening;
        }
    }

    @TempDir
    static Path root;

    private static TestCertificates members;
    private static TestCertificates former;
    private static TestCertificates clients;
    private static Path trusted;
    private static TestCluster cluster;

    private final Logged log = new Logged();

    @BeforeAll
    static void start() throws IOException {
        members = new TestCertificates(root, "members");
        former = new TestCertificates(root, "former");
        clients = new TestCertificates(root, "clients");
        trusted = trustFile("trusted.crt", members, former);
        cluster = new TestCluster(root, 1, Map.of("offsets.topic.num.partitions", "1"));
        cluster.launch(
                1,
                options -> askingClients(options, clients.authorityFile())
                        .set(
                                KEYSTORE_NAME,
                                members.writePkcs12("one", members.issue("CN=one"), PASSWORD)
                                        .toString())
                        .set("peer.ssl.keystore.password", PASSWORD)
                        .set(TRUSTSTORE_NAME, trusted.toString()));
        cluster.awaitReady(1);
    }

    private static NodeConfig.Builder askingClients(NodeConfig.Builder options, Path authority) {
        members.nodeSettings().forEach(options::set);
        return options.listener(ListenerOption.named("default").withTls(false))
                .listener(ListenerOption.of("outside", 0))
                .set("ssl.client.auth", "required")
                .set("ssl.truststore.location", authority.toString());
    }

    @AfterEach
    void stopListening() {
        log.close();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @EnumSource
    void onlyAMembersCertificateGetsAnAnswer(Port port) throws IOException {
        String rejected = "WARN Rejected the " + port.label + " connection";
        Instant past = Instant.now().minusSeconds(60);

        assertThat(admits(port, members.issue("CN=member"))).isTrue();

        assertThat(admits(port, null)).isFalse();
        log.expect(1, rejected, "it showed no certificate");

        assertThat(admits(port, clients.issue("CN=alice"))).isFalse();
        log.expect(1, rejected, "'CN=alice' is from the authority 'CN=clients'");

        assertThat(admits(port, members.issue("CN=late", past, past))).isFalse();
        log.expect(1, rejected, "'CN=late' expired at");

        try (var plain = new Socket(InetAddress.getLoopbackAddress(), number(port))) {
            send(port, plain);
            log.expect(1, rejected, "it does not speak TLS");
            assertThat(HexFormat.of().formatHex(plain.getInputStream().readAllBytes()))
                    .as("only alerts")
                    .matches("(1503030002.{4})*");
        }
    }

    @ParameterizedTest
    @EnumSource
    void silentStrangersMakeWayAndMembersDoNot(Port port) throws IOException {
        SSLContext member = members.clientContext(members.issue("CN=member"));
        List<Socket> strangers = new ArrayList<>();
        try {
            for (int i = 0; i < 2 * PeerTls.MAX_UNPROVEN; i++) {
                strangers.add(new Socket(InetAddress.getLoopbackAddress(), number(port)));
            }
            try (Socket late = connect(port, member)) {
                assertThat(isAnswered(port, late)).isTrue();
            }
            assertThat(isAnswered(port, strangers.get(0)))
                    .as("not even by an alert")
                    .isFalse();
        } finally {
            for (Socket stranger : strangers) {
                stranger.close();
            }
        }
    }

    @Test
    void aNodeWithoutAMembersCertificateCannotJoin() throws Exception {
        int stranger = cluster.reserve(1);

        cluster.launch(stranger, options -> {});
        assertThat(cluster.awaitRefusal(stranger)).contains("in --join", "this node has no certificate", KEYSTORE_NAME);

        Path both = trustFile("both.crt", members, clients);
        cluster.launch(
                stranger,
                options -> options.set(TRUSTSTORE_NAME, both.toString())
                        .set(
                                KEYSTORE_NAME,
                                clients.writePem("bob", clients.issue("CN=bob")).toString()));
        assertThat(cluster.awaitRefusal(stranger)).contains("in --join", "it refused this node's certificate 'CN=bob'");

        try (Admin admin = admin()) {
            assertThat(admin.describeCluster().nodes().get()).hasSize(1);
        }
    }

    @Test
    void aNodeDoesNotStartWithOneAuthorityForClientsAndMembers() {
        int careless = cluster.reserve(1);

        cluster.launch(
                careless,
                options -> askingClients(options, members.authorityFile())
                        .set(
                                KEYSTORE_NAME,
                                members.writePem("two", members.issue("CN=two")).toString())
                        .set(TRUSTSTORE_NAME, members.authorityFile().toString()));

        assertThat(cluster.awaitRefusal(careless)).contains("'CN=members'", "a client could join as a node");
    }

    @Test
    void takingAnAuthorityOutEndsItsConnectionsAndNoOthers() throws IOException {
        // One context, which would resume its sessions if it could.
        SSLContext leaving = members.clientContext(former.issue("CN=leaving"));
        SSLContext staying = members.clientContext(members.issue("CN=staying"));
        try (Socket peer = connect(Port.PEER, leaving);
                Socket raft = connect(Port.RAFT, leaving);
                Socket kept = connect(Port.RAFT, staying)) {
            assertThat(isAnswered(Port.PEER, peer) && isAnswered(Port.RAFT, raft) && isAnswered(Port.RAFT, kept))
                    .isTrue();

            trustFile("trusted.crt", members);

            peer.getInputStream().readAllBytes();
            raft.getInputStream().readAllBytes();
            log.expect(1, "no longer trusted: 2");
        }
        for (Port port : Port.values()) {
            try (Socket again = connect(port, leaving)) {
                assertThat(isAnswered(port, again)).as(port.label).isFalse();
            }
        }
        log.expect(1, "Rejected the Raft connection", "'CN=leaving'");
    }

    @Test
    void thePasswordIsNotDescribed() throws Exception {
        var node = new ConfigResource(ConfigResource.Type.BROKER, "1");
        try (Admin admin = admin()) {
            assertThat(admin.describeConfigs(List.of(node))
                            .all()
                            .get()
                            .get(node)
                            .entries())
                    .extracting(ConfigEntry::value)
                    .contains(trusted.toString())
                    .doesNotContain(PASSWORD);
        }
    }

    private static Admin admin() {
        return Admin.create(
                Map.of("bootstrap.servers", "127.0.0.1:" + cluster.ports(1).client()));
    }

    private static Path trustFile(String name, TestCertificates... authorities) throws IOException {
        var text = new StringBuilder();
        for (TestCertificates authority : authorities) {
            text.append(Files.readString(authority.authorityFile()));
        }
        return Files.writeString(root.resolve(name), text);
    }

    private static int number(Port port) {
        return port == Port.PEER ? cluster.ports(1).peer() : cluster.ports(1).raft();
    }

    private static Socket connect(Port port, SSLContext context) throws IOException {
        var socket =
                (SSLSocket) context.getSocketFactory().createSocket(InetAddress.getLoopbackAddress(), number(port));
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setApplicationProtocols(new String[] {"h2"});
        socket.setSSLParameters(parameters);
        return socket;
    }

    private static void send(Port port, Socket socket) throws IOException {
        socket.setSoTimeout(60_000);
        socket.getOutputStream().write(HexFormat.of().parseHex(port.opening));
    }

    private static boolean admits(Port port, Certified shown) throws IOException {
        try (Socket socket = connect(port, members.clientContext(shown))) {
            return isAnswered(port, socket);
        }
    }

    private static boolean isAnswered(Port port, Socket socket) throws IOException {
        try {
            send(port, socket);
            return socket.getInputStream().read() >= 0;
        } catch (SSLException | SocketException turnedAway) {
            return false;
        }
    }
}
