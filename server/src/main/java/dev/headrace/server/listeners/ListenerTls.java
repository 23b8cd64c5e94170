package dev.headrace.server.listeners;

import dev.headrace.protocol.Text;
import dev.headrace.server.tls.BadMaterial;
import dev.headrace.server.tls.Certified;
import dev.headrace.server.tls.MaterialWatch;
import dev.headrace.server.tls.Reloading;
import dev.headrace.server.tls.TrustFile;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.security.NoSuchAlgorithmException;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A listener's TLS at work. A change of any of its files makes a new context, so that no session from before can be
 * resumed; connections that are open keep the old one. Any thread may use it.
 */
public final class ListenerTls {
    private static final Logger LOG = LoggerFactory.getLogger(ListenerTls.class);

    /** Sessions that can be resumed. Beyond these, or this time, a client makes a full handshake. */
    private static final int MAX_SESSIONS = 1_000;

    private static final long SESSION_SECONDS = 300;

    private static final List<String> DEFAULT_CIPHERS = List.of(
            "TLS_AES_128_GCM_SHA256",
            "TLS_AES_256_GCM_SHA384",
            "TLS_CHACHA20_POLY1305_SHA256",
            "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
            "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
            "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
            "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
            "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
            "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256");

    private record Loaded(Certified own, SslProvider provider, SslContext context) {
        @Override
        public String toString() {
            return Text.escape(own.toString()) + ", with " + (provider == SslProvider.JDK ? "Java's TLS" : "BoringSSL");
        }
    }

    private final TlsOptions options;
    private final Reloading<Loaded> material;

    /** Reads the files, and has the watch follow them. */
    public ListenerTls(String listener, TlsOptions options, Clock clock, MaterialWatch watch) throws BadMaterial {
        this.options = options;
        material = new Reloading<>(
                "the TLS files of the listener " + listener, options.files(), () -> load(options, clock));
        watch.watch("listener:" + listener, () -> material.get().own(), List.of(material));
        LOG.info("The listener {} has TLS: {}", listener, material.get());
    }

    public SslHandler newHandler(ByteBufAllocator allocator) {
        return material.get().context().newHandler(allocator);
    }

    /** Who the client's certificate names, or anonymous without one. Throws if no rule gives its subject a name. */
    public KafkaPrincipal principalOf(SSLSession session) throws SSLException {
        String subject;
        try {
            subject = session.getPeerPrincipal().getName();
        } catch (SSLPeerUnverifiedException noCertificate) {
            return KafkaPrincipal.ANONYMOUS;
        }
        try {
            String name = options.names().getName(subject);
            if (name.isEmpty()) {
                throw new SSLException("its certificate gives it an empty name; issue it one with a subject");
            }
            return new KafkaPrincipal(KafkaPrincipal.USER_TYPE, name);
        } catch (SSLException e) {
            throw e;
        } catch (IOException noRule) {
            throw new SSLException(
                    "no rule of " + TlsSettings.PRINCIPAL_RULES + " matches " + Text.quote(subject), noRule);
        }
    }

    private static Loaded load(TlsOptions options, Clock clock) throws BadMaterial {
        Certified own = options.key().load(clock.instant());
        SslProvider provider = providerFor(own, options);
        SslContextBuilder builder = SslContextBuilder.forServer(own.key(), own.chain())
                .sslProvider(provider)
                .protocols(options.protocols())
                .ciphers(ciphers(options))
                .sessionCacheSize(MAX_SESSIONS)
                .sessionTimeout(SESSION_SECONDS)
                .clientAuth(options.clientAuth());
        TrustFile trust = options.trust();
        if (trust != null) {
            builder.trustManager(trust.load());
        }
        try {
            return new Loaded(own, provider, builder.build());
        } catch (SSLException | IllegalArgumentException e) {
            throw new BadMaterial(
                    "TLS cannot use the key and certificates in "
                            + Text.escape(options.key().store().toString()) + ": " + e.getMessage()
                            + "; check that each certificate is followed by its issuer's",
                    e);
        }
    }

    /** Netty's BoringSSL signs with no other keys, and cannot be told which suites of TLS 1.3 to leave out. */
    private static SslProvider providerFor(Certified own, TlsOptions options) {
        boolean suits = Set.of("RSA", "EC").contains(own.key().getAlgorithm())
                && options.ciphers().isEmpty();
        return suits && OpenSsl.isAvailable() ? SslProvider.OPENSSL : SslProvider.JDK;
    }

    private static List<String> ciphers(TlsOptions options) throws BadMaterial {
        if (options.ciphers().isEmpty()) {
            return DEFAULT_CIPHERS;
        }
        List<String> known;
        try {
            known = List.of(SSLContext.getDefault().getSupportedSSLParameters().getCipherSuites());
        } catch (NoSuchAlgorithmException e) {
            throw new BadMaterial("This Java has no TLS; use another", e);
        }
        for (String cipher : options.ciphers()) {
            if (!known.contains(cipher)) {
                throw new BadMaterial(TlsSettings.CIPHERS + " has " + Text.quote(cipher)
                        + ", which this Java does not offer; give names such as " + DEFAULT_CIPHERS.get(0));
            }
        }
        return options.ciphers();
    }
}
