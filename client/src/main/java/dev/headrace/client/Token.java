package dev.headrace.client;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A bearer token that is renewed in the background, when a call finds that two thirds of its life have passed. Any
 * thread may call it, and nothing blocks.
 */
final class Token {
    static final long RETRY_AFTER_MS = 5_000;

    private static final Logger LOG = LoggerFactory.getLogger(Token.class);

    record Fresh(String text, long lifetimeMs) {
        @Override
        public String toString() {
            return "[token]";
        }
    }

    private final Clock clock;
    private final Executor background;
    private @Nullable String header;
    private long endMs;
    private long renewAtMs = Long.MIN_VALUE;
    private CompletableFuture<String> renewal = CompletableFuture.completedFuture("");

    Token(Clock clock, Executor background) {
        this.clock = clock;
        this.background = background;
    }

    /** The value for the Authorization header; null while there is no token that is still good. */
    synchronized @Nullable String header(Supplier<Fresh> source) {
        long nowMs = clock.nowMs();
        if (renewal.isDone() && nowMs >= renewAtMs) {
            renewAtMs = nowMs + RETRY_AFTER_MS;
            renewal = CompletableFuture.supplyAsync(() -> keep(fetch(source), nowMs), background);
        }
        return nowMs < endMs ? header : null;
    }

    /** The renewal that is under way, or else the last. It gives the header. */
    synchronized CompletableFuture<String> renewal() {
        return renewal;
    }

    /** Forgets a header that was refused, unless it has been replaced already. */
    synchronized void discard(@Nullable String refused, boolean renewAtOnce) {
        if (header != null && header.equals(refused)) {
            header = null;
            renewAtMs = renewAtOnce ? Long.MIN_VALUE : Math.min(renewAtMs, clock.nowMs() + RETRY_AFTER_MS);
        }
    }

    private static Fresh fetch(Supplier<Fresh> source) {
        try {
            return source.get();
        } catch (RuntimeException e) {
            LOG.debug("Could not get a token", e);
            throw e;
        }
    }

    /** Its life is counted from when it was asked for, and a tenth is left for calls that are on their way. */
    private synchronized String keep(Fresh fresh, long askedAtMs) {
        header = "Bearer " + fresh.text();
        endMs = askedAtMs + fresh.lifetimeMs() - fresh.lifetimeMs() / 10;
        renewAtMs = askedAtMs + fresh.lifetimeMs() / 3 * 2;
        return header;
    }
}
