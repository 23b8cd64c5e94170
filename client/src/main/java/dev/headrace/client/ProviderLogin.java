package dev.headrace.client;

import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.jspecify.annotations.Nullable;

/** Takes tokens from where the Kafka consumer takes its own for OAUTHBEARER: the application's callback handler. */
final class ProviderLogin implements Login {
    private final AuthenticateCallbackHandler handler;
    private final Token token;

    ProviderLogin(AuthenticateCallbackHandler handler, Token token) {
        this.handler = handler;
        this.token = token;
    }

    @Override
    public String authorization(Nodes nodes, long timeoutMs) {
        String header = token.header(this::ask);
        if (header != null) {
            return header;
        }
        try {
            return token.renewal().get(timeoutMs, TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw new UnansweredException("The login callback handler gave no token: " + e.getCause(), e);
        } catch (TimeoutException e) {
            throw new UnansweredException("The login callback handler gave no token within " + timeoutMs + " ms.", e);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    private Token.Fresh ask() {
        var callback = new OAuthBearerTokenCallback();
        try {
            handler.handle(new Callback[] {callback});
        } catch (IOException | UnsupportedCallbackException e) {
            throw new KafkaException(e);
        }
        OAuthBearerToken given = callback.token();
        if (given == null) {
            throw new KafkaException(callback.errorCode() + ": " + callback.errorDescription());
        }
        // The JDK would quote a header that it cannot send.
        if (!given.value().matches("[!-~]+")) {
            throw new KafkaException("The token has a space or a control character");
        }
        // Despite its name, this is when the token ends.
        return new Token.Fresh(given.value(), Math.max(0, given.lifetimeMs() - System.currentTimeMillis()));
    }

    @Override
    public boolean hasAnotherAfter(@Nullable String refused) {
        token.discard(refused, true);
        return true;
    }

    @Override
    public void close() {
        handler.close();
    }
}
