package dev.headrace.cli.remote;

import dev.headrace.server.tls.Certified;
import dev.headrace.server.tls.KeyFiles;
import dev.headrace.server.tls.ReloadingKeyManager;
import dev.headrace.server.tls.TrustFile;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.time.Instant;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManager;
import org.apache.kafka.common.config.SslConfigs;
import org.jspecify.annotations.Nullable;

/** A command's TLS, and what to say when a handshake fails. */
record Tls(SSLContext context) {
    static final String CHECK_THE_NAME = "HTTPS";

    static Tls load(@Nullable TrustFile trusted, @Nullable KeyFiles shown) throws IOException {
        Certified own = shown == null ? null : shown.load(Instant.now());
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    own == null ? null : new KeyManager[] {new ReloadingKeyManager(() -> own)},
                    trusted == null ? null : new TrustManager[] {trusted.load()},
                    null);
            return new Tls(context);
        } catch (GeneralSecurityException e) {
            throw new IOException("This Java runtime cannot use TLS: " + e.getMessage(), e);
        }
    }

    Map<String, Object> kafkaSettings() {
        return Map.of(SslConfigs.SSL_ENGINE_FACTORY_CLASS_CONFIG, KafkaTls.class, KafkaTls.CONTEXT, context);
    }

    /** The cause and the remedy, as a clause about the server; null if the failure is not one of TLS. */
    static @Nullable String explain(Throwable failure) {
        SSLException tls = find(failure, SSLException.class);
        if (tls == null) {
            return null;
        }
        if (find(tls, CertificateExpiredException.class) != null
                || find(tls, CertificateNotYetValidException.class) != null) {
            return "its certificate has expired or is not valid yet; renew it, or correct this machine's clock";
        }
        if (find(tls, CertPathBuilderException.class) != null || find(tls, CertPathValidatorException.class) != null) {
            return "its certificate is from no trusted authority; give that authority's certificate with --tls-ca";
        }
        String message = String.valueOf(tls.getMessage());
        if (find(tls, CertificateException.class) != null) {
            return "its certificate does not fit: " + message
                    + "; it must have both the name in --server and the node's --advertise";
        }
        return message.contains("alert") && (message.contains("certificate") || message.contains("unknown_ca"))
                ? "it asks for a client certificate that it trusts; give one with --tls-cert"
                : "the TLS handshake failed: " + message
                        + "; check that this port speaks TLS, and whether it asks for --tls-cert";
    }

    private static <T extends Throwable> @Nullable T find(Throwable failure, Class<T> type) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (type.isInstance(cause)) {
                return type.cast(cause);
            }
        }
        return null;
    }
}
