package dev.headrace.server.tls;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.security.auth.x500.X500Principal;

/** A new authority, and files with what it issues. Certificates are good for loopback, as a server and as a client. */
public final class TestCertificates {
    private static final List<String> LOOPBACK = List.of("localhost", "127.0.0.1", "::1");
    private static final Duration DAY = Duration.ofDays(1);

    private final Path directory;
    private final Authority authority;
    private final Path authorityFile;

    /** The name tells the authority and its file from others in the directory. */
    public TestCertificates(Path directory, String name) {
        this.directory = directory;
        Instant now = Instant.now();
        authority = Authority.create(new X500Principal("CN=" + name), now.minus(DAY), now.plus(DAY));
        authorityFile = write(name + ".crt", Pem.of(authority.own().chain()));
    }

    /** The authority's certificate, as PEM. */
    public Path authorityFile() {
        return authorityFile;
    }

    /** The subject is a distinguished name, such as "CN=alice". */
    public Certified issue(String subject) {
        return issue(subject, Instant.now().minus(DAY), Instant.now().plus(DAY));
    }

    public Certified issue(String subject, Instant from, Instant until) {
        return authority.issue(new X500Principal(subject), LOOPBACK, from, until);
    }

    /** Writes NAME.crt and NAME.key. */
    public KeyFiles writePair(String name, Certified certified) {
        return KeyFiles.ofPem(
                write(name + ".crt", Pem.of(certified.chain())), write(name + ".key", Pem.of(certified.key())));
    }

    /** Writes NAME.pem, with the key and the certificate. */
    public Path writePem(String name, Certified certified) {
        return write(name + ".pem", Pem.of(certified.key()) + Pem.of(certified.chain()));
    }

    /** Writes NAME.p12. */
    public Path writePkcs12(String name, Certified certified, String password) {
        Path file = directory.resolve(name + ".p12");
        try (OutputStream out = Files.newOutputStream(file)) {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            store.setKeyEntry(
                    name,
                    certified.key(),
                    password.toCharArray(),
                    certified.chain().toArray(Certificate[]::new));
            store.store(out, password.toCharArray());
            return file;
        } catch (IOException | GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    /** The settings that give a node TLS, with a new certificate in node.pem. */
    public Map<String, String> nodeSettings() {
        return Map.of(
                "ssl.keystore.location", writePem("node", issue("CN=node")).toString());
    }

    /** The settings with which Kafka's Java client speaks TLS and trusts this authority. */
    public Map<String, String> clientSettings() {
        return Map.of(
                "security.protocol", "SSL",
                "ssl.truststore.type", "PEM",
                "ssl.truststore.location", authorityFile.toString());
    }

    /** For a client that trusts this authority, and presents the given certificate unless that is null. */
    public SSLContext clientContext(Certified own) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    own == null ? null : new KeyManager[] {new ReloadingKeyManager(() -> own)},
                    new TrustManager[] {TrustFile.ofPem(authorityFile).load()},
                    null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    private Path write(String name, String text) {
        try {
            return Files.writeString(Files.createDirectories(directory).resolve(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
