package dev.headrace.server.login;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.login.Logins;
import dev.headrace.protocol.Scheduler;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Caller;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.jspecify.annotations.Nullable;

/** The sessions of a node's Kafka connections, and the ways in which they may log in. Any thread may call it. */
public final class Sessions implements Cluster.Listener {
    /** Clients add a lifetime to a clock in nanoseconds, which a far longer one would overflow. */
    public static final long MAX_LIFETIME_MS = TimeUnit.DAYS.toMillis(365);

    private static final AtomicLong CONNECTIONS = new AtomicLong();

    private final Authenticator authenticator;
    private final @Nullable TokenValidator tokens;
    private final long maxLifetimeMs;
    private final Map<Long, Session> open = new ConcurrentHashMap<>();

    /**
     * @param tokens without it there is no OAUTHBEARER
     * @param maxLifetimeMs of a login, or 0 for no limit but a token's own
     */
    public Sessions(Authenticator authenticator, @Nullable TokenValidator tokens, long maxLifetimeMs) {
        this.authenticator = authenticator;
        this.tokens = tokens;
        this.maxLifetimeMs = maxLifetimeMs;
    }

    /** The caller is as the connection itself shows it: anonymous, or the subject of a certificate */
    public Session create(Caller caller, Scheduler loop) {
        return new Session(this, CONNECTIONS.incrementAndGet(), caller, loop);
    }

    /** Null once the connection has closed. */
    public @Nullable Session of(Call call) {
        return open.get(call.connectionId());
    }

    public List<String> mechanisms() {
        List<String> names = new ArrayList<>(List.of(
                ScramMechanism.SCRAM_SHA_256.mechanismName(),
                ScramMechanism.SCRAM_SHA_512.mechanismName(),
                PlainConversation.MECHANISM));
        if (tokens != null) {
            names.add(BearerConversation.MECHANISM);
        }
        return names;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // They are the same object until something changes.
    public void changed(ClusterImage before, ClusterImage after) {
        if (before.logins() != after.logins()) {
            open.values().forEach(Session::review);
        }
    }

    void add(Session session) {
        open.put(session.id(), session);
    }

    boolean has(Session session) {
        return open.containsKey(session.id());
    }

    void remove(Session session) {
        open.remove(session.id());
    }

    Logins logins() {
        return authenticator.logins();
    }

    /** Clients may log in before they must, so that they can change over one at a time. */
    boolean hasLogins() {
        return !logins().users().isEmpty();
    }

    /** Null for a mechanism that is not offered. */
    @Nullable
    Conversation converse(String mechanism, InetAddress from) {
        if (ScramMechanism.isScram(mechanism)) {
            return new ScramConversation(authenticator, from, ScramMechanism.forMechanismName(mechanism));
        }
        if (mechanism.equals(PlainConversation.MECHANISM)) {
            return new PlainConversation(authenticator, from);
        }
        return tokens != null && mechanism.equals(BearerConversation.MECHANISM)
                ? new BearerConversation(authenticator, tokens)
                : null;
    }

    /** At least 1, since 0 tells a client that there is no end; or {@link Identity#NEVER}. */
    long lifetimeMs(Identity identity, long nowMs) {
        long ownMs = identity.expiresAtMs() == Identity.NEVER
                ? Identity.NEVER
                : Math.min(MAX_LIFETIME_MS, Math.max(1, identity.expiresAtMs() - nowMs));
        return maxLifetimeMs > 0 ? Math.min(ownMs, maxLifetimeMs) : ownMs;
    }
}
