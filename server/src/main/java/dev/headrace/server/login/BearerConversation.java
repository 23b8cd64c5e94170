package dev.headrace.server.login;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.security.oauthbearer.internals.OAuthBearerClientInitialResponse;

/** RFC 7628. A bad token fails at once and with its reason, without the RFC's further round. Extensions are ignored. */
record BearerConversation(Authenticator authenticator, TokenValidator validator) implements Conversation {
    static final String MECHANISM = "OAUTHBEARER";

    private static final byte SEPARATOR = 1;

    /** Kafka's parser is a regular expression, which takes stack for each. */
    private static final int MAX_SEPARATORS = 64;

    @Override
    public CompletableFuture<Step> next(byte[] message) {
        return authenticator.checkToken(() -> check(message)).thenApply(Conclusion::new);
    }

    private CompletableFuture<Verdict> check(byte[] message) {
        if (IntStream.range(0, message.length)
                        .filter(i -> message[i] == SEPARATOR)
                        .count()
                > MAX_SEPARATORS) {
            return completedFuture(MALFORMED);
        }
        OAuthBearerClientInitialResponse parsed;
        try {
            parsed = new OAuthBearerClientInitialResponse(message);
        } catch (SaslException | RuntimeException mayQuoteTheToken) {
            return completedFuture(MALFORMED);
        }
        String wanted = parsed.authorizationId();
        return validator
                .validate(parsed.tokenValue())
                .thenApply(verdict -> verdict instanceof Verdict.Accepted accepted
                                && !wanted.isEmpty()
                                && !wanted.equals(
                                        accepted.identity().principal().getName())
                        ? ON_BEHALF
                        : verdict);
    }
}
