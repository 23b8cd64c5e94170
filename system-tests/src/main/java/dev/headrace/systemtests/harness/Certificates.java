package dev.headrace.systemtests.harness;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/** What {@code headrace tls init} gives a cluster on loopback: TLS for clients, and mutual TLS between nodes. */
public final class Certificates implements AutoCloseable {
    private static final int HANDSHAKE_TIMEOUT_MS = 60_000;

    private final Scratch scratch = new Scratch("tls");
    private final Path directory = scratch.path().resolve("tls");
    private final Path authority = directory.resolve("authority.crt");
    private final SSLSocketFactory clientSockets;

    public Certificates() {
        HeadraceBroker.run("tls", "init", Ports.LOOPBACK, "--dir", directory.toString())
                .requireSuccess();
        clientSockets = trusting(authority);
    }

    Map<String, String> nodeSettings() {
        String own = directory.resolve(Ports.LOOPBACK + ".pem").toString();
        return Map.of(
                "ssl.keystore.location", own,
                "peer.ssl.keystore.location", own,
                "peer.ssl.truststore.location", authority.toString());
    }

    Map<String, Object> clientSettings() {
        return Map.of(
                "security.protocol",
                "SSL",
                "ssl.truststore.type",
                "PEM",
                "ssl.truststore.location",
                authority.toString());
    }

    SSLSocketFactory clientSockets() {
        return clientSockets;
    }

    /** Clients would notice a port without TLS, but nodes that all went without would not. */
    public void requireBetweenNodes(HeadraceBroker node) {
        node.portsForNodes().forEach(port -> requireHandshake(clientSockets, port));
    }

    static void requireHandshake(SSLSocketFactory sockets, int port) {
        try (var socket = (SSLSocket) sockets.createSocket(Ports.LOOPBACK, port)) {
            socket.setSoTimeout(HANDSHAKE_TIMEOUT_MS);
            socket.startHandshake();
        } catch (IOException e) {
            throw new IllegalStateException("Port " + port + " shows no certificate of the cluster's authority", e);
        }
    }

    private static SSLSocketFactory trusting(Path authority) {
        try (InputStream in = Files.newInputStream(authority)) {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            store.setCertificateEntry(
                    "authority", CertificateFactory.getInstance("X.509").generateCertificate(in));
            var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context.getSocketFactory();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        scratch.close();
    }
}
