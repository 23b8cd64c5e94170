package dev.headrace.server.token;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.nimbusds.jose.jwk.JWKSet;
import dev.headrace.protocol.Text;
import dev.headrace.server.login.Verdict;
import java.io.IOException;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A provider's keys, read when a token needs them, on a thread that lives for that one read. Any thread may call it, and
 * nothing blocks.
 */
final class ProviderKeys {
    /** Between the starts of two reads, so that tokens of unknown keys cannot make a node flood the provider. */
    static final long MIN_INTERVAL_MS = 10_000;

    /** While the provider cannot be reached, its last keys are used until they are this old. */
    static final long MAX_AGE_MS = HOURS.toMillis(24);

    private static final Logger LOG = LoggerFactory.getLogger(ProviderKeys.class);

    private final Provider provider;
    private final InstantSource clock;
    private @Nullable JWKSet keys;
    private long readAtMs;
    private long triedAtMs;
    private boolean failing;
    private CompletableFuture<?> reading = completedFuture(true);

    ProviderKeys(Provider provider, InstantSource clock) {
        this.provider = provider;
        this.clock = clock;
    }

    /**
     * The keys to judge a token by. The future fails with {@link Unaccepted} if there are none.
     *
     * @param keyId the one that the token names, if any
     */
    synchronized CompletableFuture<JWKSet> forToken(@Nullable String keyId) {
        long nowMs = clock.millis();
        long ageMs = Math.abs(nowMs - readAtMs);
        JWKSet known = keys != null && (keyId == null || keys.getKeyByKeyId(keyId) != null) ? keys : null;
        if (known != null && ageMs < provider.refreshMs()) {
            return completedFuture(known);
        }
        if (reading.isDone() && Math.abs(nowMs - triedAtMs) >= MIN_INTERVAL_MS) {
            triedAtMs = nowMs;
            reading = CompletableFuture.runAsync(this::read, ProviderKeys::onItsOwnThread);
        }
        if (known != null && failing && ageMs < MAX_AGE_MS) {
            // In an outage, logins do not wait for each further attempt.
            return completedFuture(known);
        }
        return reading.thenApply(read -> true)
                .completeOnTimeout(false, KeySource.TIMEOUT_MS, MILLISECONDS)
                .thenApply(this::afterWaiting);
    }

    private synchronized JWKSet afterWaiting(boolean readEnded) {
        failing |= !readEnded;
        if (keys == null || clock.millis() - readAtMs >= MAX_AGE_MS) {
            throw new Unaccepted(new Verdict.Busy(
                    "this node cannot read the identity provider's keys, and its log says why; try again later"));
        }
        return keys;
    }

    private void read() {
        try {
            JWKSet found = provider.keys().read();
            synchronized (this) {
                keys = found;
                readAtMs = clock.millis();
                failing = false;
            }
        } catch (IOException | RuntimeException e) {
            LOG.warn(
                    "Cannot read the identity provider's keys from {}: {}",
                    provider.keys().url(),
                    Text.escape(e.toString()));
            synchronized (this) {
                failing = true;
            }
        }
    }

    private static void onItsOwnThread(Runnable task) {
        var thread = new Thread(task, "headrace-jwks");
        thread.setDaemon(true);
        thread.start();
    }
}
