package dev.headrace.cli.remote;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.jspecify.annotations.Nullable;

/** Hands a command's token to Kafka's clients, which make this by reflection. */
public final class KafkaToken implements AuthenticateCallbackHandler {
    /** The client setting that has the {@link Login.Token}. */
    static final String SOURCE = "headrace.token";

    /** Only the node judges when a token ends. The client is told this, so that it soon asks for the token again. */
    private static final long CLAIMED_LIFETIME_MS = 30_000;

    private record Opaque(String value, Long startTimeMs) implements OAuthBearerToken {
        @Override
        public long lifetimeMs() {
            return startTimeMs + CLAIMED_LIFETIME_MS;
        }

        @Override
        public Set<String> scope() {
            return Set.of();
        }

        @Override
        public String principalName() {
            return "token";
        }

        @Override
        public String toString() {
            return "[token]";
        }
    }

    private Login.@Nullable Token source;

    @Override
    public void configure(Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> entries) {
        source = (Login.Token) settings.get(SOURCE);
    }

    @Override
    public void handle(Callback[] callbacks) throws UnsupportedCallbackException {
        for (Callback callback : callbacks) {
            if (!(callback instanceof OAuthBearerTokenCallback wanted)) {
                throw new UnsupportedCallbackException(callback);
            }
            wanted.token(new Opaque(Objects.requireNonNull(source).text().get(), System.currentTimeMillis()));
        }
    }

    @Override
    public void close() {}
}
