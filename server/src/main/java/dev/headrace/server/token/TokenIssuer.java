package dev.headrace.server.token;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.HOURS;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.command.RotateTokenKey;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.TokenKey;
import dev.headrace.cluster.login.User;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/**
 * Issues tokens, and replaces the key when it finds it old, so a cluster that issues none commits nothing. Any thread
 * may call it.
 */
public final class TokenIssuer {
    static final long MAX_TOKEN_LIFETIME_MS = HOURS.toMillis(1);

    /** No shorter than a token's life, so that only the key before the current one can have tokens left. */
    static final long ROTATE_AFTER_MS = MAX_TOKEN_LIFETIME_MS;

    /** Until then an old key goes on signing if there is no quorum to replace it. */
    static final long KEY_LIFETIME_MS = HOURS.toMillis(12);

    record Issued(String token, long expiresInSeconds) {
        @Override
        public String toString() {
            return "[token]";
        }
    }

    private final Cluster cluster;
    private final InstantSource clock;
    private final RandomGenerator random;
    private final Executor worker;
    private CompletableFuture<Outcome> rotation = completedFuture(Outcome.DONE);

    public TokenIssuer(Cluster cluster, InstantSource clock, RandomGenerator random, Executor worker) {
        this.cluster = cluster;
        this.clock = clock;
        this.random = random;
        this.worker = worker;
    }

    CompletableFuture<Issued> issue(User user, long lifetimeSeconds) {
        return signingKey()
                .thenApplyAsync(
                        key -> {
                            long nowMs = clock.millis();
                            return new Issued(
                                    IssuedTokens.sign(user, key, nowMs, nowMs + lifetimeSeconds * 1000),
                                    lifetimeSeconds);
                        },
                        worker);
    }

    RotateTokenKey nextKey(Logins logins, boolean revoke) {
        return new RotateTokenKey(
                new TokenKey(logins.nextTokenKeyNumber(), Secret.randomKey(random), clock.millis()), revoke);
    }

    private CompletableFuture<TokenKey> signingKey() {
        Logins logins = cluster.image().logins();
        List<TokenKey> keys = logins.tokenKeys();
        long ageMs =
                keys.isEmpty() ? Long.MAX_VALUE : clock.millis() - keys.get(0).madeAtMs();
        // A key from the future was made by a clock that was wrong, and would otherwise stay.
        if (Math.abs(ageMs) < ROTATE_AFTER_MS) {
            return completedFuture(keys.get(0));
        }
        CompletableFuture<Outcome> rotated = rotate(logins);
        if (ageMs < KEY_LIFETIME_MS - MAX_TOKEN_LIFETIME_MS) {
            return completedFuture(keys.get(0));
        }
        // If the command was stale, another node's key has come in its place.
        return rotated.thenApply(outcome -> cluster.image().logins().tokenKeys().get(0));
    }

    private synchronized CompletableFuture<Outcome> rotate(Logins logins) {
        if (rotation.isDone()) {
            rotation = cluster.submit(nextKey(logins, false));
        }
        return rotation;
    }
}
