package dev.headrace.server.tls;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/**
 * Presents whichever key is current, as a client or as a server. A handshake asks for the key and the chain in separate
 * calls, so each version has an alias of its own, and the one before still answers.
 */
public final class ReloadingKeyManager extends X509ExtendedKeyManager {
    private final Supplier<Certified> source;
    private Certified current;
    private Certified previous;
    private long version;

    public ReloadingKeyManager(Supplier<Certified> source) {
        this.source = source;
        current = source.get();
        previous = current;
    }

    private synchronized @Nullable String aliasFor(String... keyTypes) {
        Certified latest = source.get();
        if (!latest.chain().equals(current.chain())) {
            previous = current;
            current = latest;
            version++;
        }
        return List.of(keyTypes).contains(current.certificate().getPublicKey().getAlgorithm())
                ? Long.toString(version)
                : null;
    }

    private synchronized Certified named(String alias) {
        return alias.equals(Long.toString(version)) ? current : previous;
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return named(alias).chain().toArray(X509Certificate[]::new);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return named(alias).key();
    }

    @Override
    public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
        return aliasFor(keyTypes);
    }

    @Override
    public @Nullable String chooseEngineClientAlias(String[] keyTypes, Principal[] issuers, SSLEngine engine) {
        return aliasFor(keyTypes);
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
        return aliasFor(keyType);
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String keyType, Principal[] issuers, SSLEngine engine) {
        return aliasFor(keyType);
    }

    @Override
    public String @Nullable [] getClientAliases(String keyType, Principal[] issuers) {
        return getServerAliases(keyType, issuers);
    }

    @Override
    public String @Nullable [] getServerAliases(String keyType, Principal[] issuers) {
        String alias = aliasFor(keyType);
        return alias == null ? null : new String[] {alias};
    }
}
