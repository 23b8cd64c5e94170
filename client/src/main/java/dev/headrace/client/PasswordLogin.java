package dev.headrace.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Exchanges the password for the cluster's tokens. While it has none, a call has the password itself, so that no
 * heartbeat ever waits for a token.
 */
final class PasswordLogin implements Login {
    private final String basic;
    private final Token token;

    PasswordLogin(String name, String password, Token token) {
        this.basic = "Basic " + Base64.getEncoder().encodeToString((name + ":" + password).getBytes(UTF_8));
        this.token = token;
    }

    @Override
    public String authorization(Nodes nodes, long timeoutMs) {
        return Objects.requireNonNullElse(token.header(() -> ask(nodes)), basic);
    }

    private Token.Fresh ask(Nodes nodes) {
        Json reply = nodes.call("POST", "/api/v1/tokens", Map.of(), Calls.ATTEMPT_MS, basic);
        return new Token.Fresh(reply.text("token"), reply.number("expiresInSeconds") * 1000);
    }

    @Override
    public boolean hasAnotherAfter(@Nullable String refused) {
        token.discard(refused, false);
        return !basic.equals(refused);
    }
}
