package dev.headrace.server.login;

import java.util.concurrent.CompletableFuture;

/** Tells whom a bearer token stands for. */
@FunctionalInterface
public interface TokenValidator {
    /**
     * Called on a login thread, so it may compute but must not wait. The future completes within seconds, on any thread:
     * with {@link Verdict.Busy} if the token cannot be judged now, and exceptionally only for a bug.
     */
    CompletableFuture<Verdict> validate(String token);
}
