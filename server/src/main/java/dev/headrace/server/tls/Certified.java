package dev.headrace.server.tls;

import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;

/**
 * A private key and the certificates that vouch for it.
 *
 * @param chain the key's own certificate first
 */
public record Certified(PrivateKey key, List<X509Certificate> chain) {
    public Certified {
        chain = List.copyOf(chain);
    }

    public X509Certificate certificate() {
        return chain.get(0);
    }

    public Instant expiry() {
        return certificate().getNotAfter().toInstant();
    }

    /** Some keys print their secret. */
    @Override
    public String toString() {
        return certificate().getSubjectX500Principal().getName() + ", valid until " + expiry();
    }
}
