package dev.headrace.client;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.SslConfigs;
import org.jspecify.annotations.Nullable;

/** TLS for the HTTP client, from the settings that the Kafka consumer takes its own from. */
record Tls(SSLContext context, SSLParameters parameters) {

    static void refuseWhatCannotBeHonoured(AbstractConfig config) {
        String factory = SslConfigs.SSL_ENGINE_FACTORY_CLASS_CONFIG;
        if (config.getClass(factory) != null) {
            throw new ConfigException(
                    factory, config.getClass(factory), "Java's HTTP client cannot use it. Give stores in its place.");
        }
        String check = SslConfigs.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM_CONFIG;
        if (!"https".equalsIgnoreCase(config.getString(check))) {
            throw new ConfigException(
                    check,
                    config.getString(check),
                    "Java's HTTP client always checks a node's name. Remove it, and put the name in the certificate.");
        }
    }

    static Tls load(AbstractConfig config) {
        try {
            var stores = new Stores(config);
            var trust = TrustManagerFactory.getInstance(config.getString(SslConfigs.SSL_TRUSTMANAGER_ALGORITHM_CONFIG));
            trust.init(stores.trusted());
            String protocol = config.getString(SslConfigs.SSL_PROTOCOL_CONFIG);
            String provider = config.getString(SslConfigs.SSL_PROVIDER_CONFIG);
            SSLContext context =
                    provider == null ? SSLContext.getInstance(protocol) : SSLContext.getInstance(protocol, provider);
            context.init(keyManagers(config, stores), trust.getTrustManagers(), null);
            return new Tls(context, parameters(config, context));
        } catch (IOException | GeneralSecurityException e) {
            var refusal = new ConfigException("Cannot use the settings ssl.* for HTTP: " + e);
            refusal.initCause(e);
            throw refusal;
        }
    }

    private static KeyManager @Nullable [] keyManagers(AbstractConfig config, Stores stores)
            throws IOException, GeneralSecurityException {
        KeyStore own = stores.own();
        if (own == null) {
            return null;
        }
        var keys = KeyManagerFactory.getInstance(config.getString(SslConfigs.SSL_KEYMANAGER_ALGORITHM_CONFIG));
        keys.init(own, stores.keyPassword());
        return keys.getKeyManagers();
    }

    private static SSLParameters parameters(AbstractConfig config, SSLContext context) {
        SSLParameters parameters = context.getDefaultSSLParameters();
        List<String> protocols = config.getList(SslConfigs.SSL_ENABLED_PROTOCOLS_CONFIG);
        if (protocols != null && !protocols.isEmpty()) {
            parameters.setProtocols(protocols.toArray(String[]::new));
        }
        List<String> suites = config.getList(SslConfigs.SSL_CIPHER_SUITES_CONFIG);
        if (suites != null && !suites.isEmpty()) {
            parameters.setCipherSuites(suites.toArray(String[]::new));
        }
        return parameters;
    }

    /** Whether this side has refused the node's certificate, which trying again does not mend. */
    static boolean isAboutACertificate(Throwable failure) {
        return failure instanceof CertificateException
                || (failure.getCause() != null && isAboutACertificate(failure.getCause()));
    }
}
