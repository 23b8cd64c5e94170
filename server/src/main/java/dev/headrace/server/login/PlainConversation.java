package dev.headrace.server.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;

/** RFC 4616. Kafka's server for it wants its verdict at once, which would leave no way to hold one back. */
record PlainConversation(Authenticator authenticator, InetAddress from) implements Conversation {
    static final String MECHANISM = "PLAIN";

    @Override
    public CompletableFuture<Step> next(byte[] message) {
        return check(new String(message, UTF_8).split("\0", 4)).thenApply(Conclusion::new);
    }

    private CompletableFuture<Verdict> check(String[] parts) {
        if (parts.length != 3) {
            return authenticator.turnAway(MALFORMED);
        }
        String authorizationId = parts[0];
        String name = parts[1];
        return authorizationId.isEmpty() || authorizationId.equals(name)
                ? authenticator.checkPassword(name, parts[2], from)
                : authenticator.turnAway(ON_BEHALF);
    }
}
