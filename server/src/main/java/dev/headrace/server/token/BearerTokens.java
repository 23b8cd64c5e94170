package dev.headrace.server.token;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.nimbusds.jwt.SignedJWT;
import dev.headrace.cluster.login.Logins;
import dev.headrace.server.login.Identity;
import dev.headrace.server.login.TokenValidator;
import dev.headrace.server.login.Verdict;
import java.text.ParseException;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells whom a token stands for, whoever issued it. */
public final class BearerTokens implements TokenValidator {
    /** A longer token is refused unread. */
    static final int MAX_CHARS = 16 * 1024;

    private final @Nullable ProviderTokens provider;
    private final Supplier<Logins> logins;
    private final InstantSource clock;

    /**
     * @param provider null if only the cluster's own tokens count
     * @param threads check the signatures of tokens that had to wait for the provider's keys
     */
    public BearerTokens(@Nullable Provider provider, Supplier<Logins> logins, InstantSource clock, Executor threads) {
        this.provider = provider == null ? null : new ProviderTokens(provider, clock, threads);
        this.logins = logins;
        this.clock = clock;
    }

    @Override
    public CompletableFuture<Verdict> validate(String token) {
        return completedFuture(token)
                .thenCompose(this::identify)
                .<Verdict>thenApply(Verdict.Accepted::new)
                .exceptionally(failure -> {
                    if (failure.getCause() instanceof Unaccepted unaccepted) {
                        return unaccepted.verdict();
                    }
                    throw new CompletionException(failure);
                });
    }

    private CompletableFuture<Identity> identify(String text) {
        SignedJWT token = parse(text);
        if (IssuedTokens.isOne(token)) {
            return completedFuture(IssuedTokens.verify(token, logins.get(), clock.millis()));
        }
        if (provider == null) {
            throw Unaccepted.refused("the token is not this cluster's, and this node has no identity provider");
        }
        return provider.verify(token);
    }

    private static SignedJWT parse(String text) {
        if (text.length() > MAX_CHARS) {
            throw Unaccepted.refused("the token has over " + MAX_CHARS + " characters; ask for one with fewer claims");
        }
        try {
            return SignedJWT.parse(text);
        } catch (ParseException | RuntimeException e) {
            // The parser reports some malformed headers with unchecked exceptions, and its messages quote the token.
            throw Unaccepted.refused("the token is not a signed JWT; send it exactly as it was issued");
        }
    }
}
