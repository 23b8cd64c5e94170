package dev.headrace.server.peer;

import dev.headrace.cluster.raft.MemberTls;
import dev.headrace.server.network.Complaints;
import dev.headrace.server.network.Lobby;
import dev.headrace.server.tls.BadMaterial;
import dev.headrace.server.tls.MaterialWatch;
import dev.headrace.server.tls.Reloading;
import dev.headrace.server.tls.ReloadingKeyManager;
import dev.headrace.server.tls.TrustFile;
import io.netty.channel.Channel;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import java.net.SocketAddress;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Mutual TLS on the peer and Raft ports. Each handshake uses the files as they then are, and taking an authority out of
 * them also ends the connections that rest on it. Any thread may call this.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each future here is only given a callback, or is that of a close.
public final class PeerTls implements MemberTls {
    private static final Logger LOG = LoggerFactory.getLogger(PeerTls.class);
    private static final String USE = "peers";

    /** A link is often closed because the other end has stopped reading. Zero would mean no limit. */
    private static final long FAREWELL_TIMEOUT_MS = 1;

    /** It bounds the files that strangers can take, and how long their handshakes can hold up a heartbeat. */
    public static final int MAX_UNPROVEN = 128;

    /** It does not hold the session, whose hash code changes when BoringSSL gives it an id. */
    private record Open(List<X509Certificate> chain, Runnable hangUp) {}

    private final Reloading<PeerMaterial> material;
    private final KeyManager keys;
    private final TrustManager trust;
    private final SslContext listening;
    private final SslContext dialling;
    private final Set<Open> open = ConcurrentHashMap.newKeySet();
    private final Complaints complaints = new Complaints("Raft");
    private final Lobby unproven = new Lobby(
            MAX_UNPROVEN,
            new Complaints("unproven"),
            "too many have yet to show a member's certificate; keep strangers from the peer and Raft ports");

    /** The watch's thread owns it. */
    private List<X509Certificate> authorities;

    /** The clients' files are those by which listeners judge clients' certificates. */
    public PeerTls(PeerTlsSettings files, List<TrustFile> clients, MaterialWatch watch) throws BadMaterial {
        material = new Reloading<>(
                "the TLS files for other nodes",
                PeerMaterial.paths(files.own(), files.members(), clients),
                () -> PeerMaterial.load(files.own(), files.members(), clients));
        authorities = material.get().authorities();
        keys = new ReloadingKeyManager(() -> material.get().own());
        trust = new MemberTrust(material);
        listening = context(SslContextBuilder.forServer(keys).clientAuth(ClientAuth.REQUIRE), trust);
        dialling = context(SslContextBuilder.forClient().keyManager(keys).endpointIdentificationAlgorithm(null), trust);
        material.whenReloaded(this::reloaded);
        watch.watch(USE, () -> material.get().own(), List.of(material));
    }

    private static SslContext context(SslContextBuilder builder, TrustManager trust) throws BadMaterial {
        try {
            return builder.trustManager(trust).protocols(PROTOCOL).build();
        } catch (SSLException e) {
            throw new BadMaterial("Cannot set up " + PROTOCOL + " between nodes: " + e.getMessage(), e);
        }
    }

    @Override
    public KeyManager keys() {
        return keys;
    }

    @Override
    public TrustManager trust() {
        return trust;
    }

    /** What encrypts a connection that was accepted or dialled. The time for a greeting covers its handshake. */
    SslHandler handlerFor(Channel channel) {
        SslHandler handler = (channel.parent() == null ? dialling : listening).newHandler(channel.alloc());
        handler.setHandshakeTimeoutMillis(0);
        handler.setCloseNotifyFlushTimeoutMillis(FAREWELL_TIMEOUT_MS);
        // The default would keep a buffer for each piece of a hello that comes a byte at a time.
        handler.setCumulator(SslHandler.MERGE_CUMULATOR);
        if (channel.parent() != null) {
            Runnable over = expect(channel.remoteAddress(), channel::close);
            handler.handshakeFuture().addListener(handshake -> over.run());
        }
        handler.handshakeFuture().addListener(handshake -> {
            if (handshake.isSuccess()) {
                Runnable forget = follow(handler.engine().getSession(), channel::close);
                channel.closeFuture().addListener(closed -> forget.run());
            }
        });
        return handler;
    }

    @Override
    public Runnable expect(SocketAddress peer, Runnable hangUp) {
        return unproven.enter(peer, hangUp);
    }

    @Override
    public Runnable follow(SSLSession session, Runnable hangUp) {
        Open connection;
        try {
            Certificate[] chain = session.getPeerCertificates();
            connection =
                    new Open(Stream.of(chain).map(X509Certificate.class::cast).toList(), hangUp);
        } catch (SSLPeerUnverifiedException e) {
            hangUp.run();
            throw new IllegalStateException("A handshake that needs a certificate succeeded without one", e);
        }
        open.add(connection);
        // The files may have changed during the handshake.
        endUnlessTrusted(connection);
        return () -> open.remove(connection);
    }

    /** Only a lost authority counts, so that a certificate which has expired meanwhile ends no link by itself. */
    private void reloaded() {
        List<X509Certificate> before = authorities;
        authorities = material.get().authorities();
        if (!authorities.containsAll(before)) {
            long ended =
                    List.copyOf(open).stream().filter(this::endUnlessTrusted).count();
            LOG.info("Ended the connections that rested on an authority which is no longer trusted: {}", ended);
        }
    }

    /** Returns whether it ended. */
    private boolean endUnlessTrusted(Open connection) {
        try {
            material.get().check(connection.chain().toArray(X509Certificate[]::new));
            return false;
        } catch (PeerMaterial.NotAMember e) {
            LOG.debug("Ending a connection: {}", e.getMessage());
            connection.hangUp().run();
            return true;
        }
    }

    @Override
    public void report(SocketAddress peer, Throwable failure) {
        String why = explain(failure);
        if (why != null) {
            complaints.about(peer, why);
        }
    }

    /** Why a handshake failed, or null if the connection merely broke. */
    @Nullable
    String explain(Throwable failure) {
        return Handshakes.explain(failure, material.get().own());
    }
}
