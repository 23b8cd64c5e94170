package dev.headrace.systemtests.harness;

import dev.headrace.server.tls.Authority;
import dev.headrace.server.tls.Certified;
import dev.headrace.server.tls.Pem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import javax.security.auth.x500.X500Principal;

/** A key and certificate for brokers on loopback, from an authority of its own. Closing it removes the files. */
public final class LoopbackCertificate implements AutoCloseable {
    private final Scratch scratch = new Scratch("certificate");

    public LoopbackCertificate() {
        Instant from = Instant.now().minus(Duration.ofDays(1));
        Instant until = from.plus(Duration.ofDays(30));
        Authority issuer = Authority.create(new X500Principal("CN=authority"), from, until);
        Certified broker =
                issuer.issue(new X500Principal("CN=broker"), List.of(Ports.LOOPBACK, "localhost"), from, until);
        try {
            Files.writeString(authority(), Pem.of(issuer.own().chain()));
            Files.writeString(keystore(), Pem.of(broker.key()) + Pem.of(broker.chain()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The PEM file with the key and its certificate. */
    public Path keystore() {
        return scratch.path().resolve("broker.pem");
    }

    /** The PEM file that clients trust. */
    public Path authority() {
        return scratch.path().resolve("authority.pem");
    }

    @Override
    public void close() {
        scratch.close();
    }
}
