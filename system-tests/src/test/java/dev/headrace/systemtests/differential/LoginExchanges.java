package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Request.request;
import static dev.headrace.systemtests.differential.Secured.ADA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.protocol.ApiKeys.SASL_AUTHENTICATE;
import static org.apache.kafka.common.protocol.ApiKeys.SASL_HANDSHAKE;

import com.fasterxml.jackson.databind.node.BinaryNode;
import java.security.NoSuchAlgorithmException;
import java.util.Map;
import java.util.TreeMap;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.security.scram.internals.ScramSaslClient;

/** Logins that succeed, fail and come out of turn, against {@link Secured} brokers. Each failure ends its connection. */
final class LoginExchanges {
    private static final String PASSWORD = Secured.passwordOf(ADA);
    private static final Request METADATA = DiscoveryScenarios.metadata("hidden");

    private LoginExchanges() {}

    static void play(Script s) {
        s.compare("a request before the login", METADATA);
        outOfTurn(s, "a message before the handshake", message("\0ada\0" + PASSWORD));
        s.compare("an unknown mechanism", handshake("DIGEST-MD5"));
        s.compare("after an unknown mechanism", handshake("PLAIN"));

        new TreeMap<>(Map.of(
                        "a wrong password",
                        "\0ada\0wrong",
                        "an unknown user",
                        "\0eve\0wrong",
                        "on behalf of another",
                        "admin\0ada\0" + PASSWORD,
                        "a malformed message",
                        "ada"))
                .forEach((label, text) -> {
                    s.prepare(handshake("PLAIN"));
                    s.compare(label, message(text));
                    s.compare("after " + label, handshake("PLAIN"));
                });

        s.prepare(handshake("PLAIN"));
        outOfTurn(s, "a request in the middle of a login", METADATA);

        try {
            guessWithScram(s);
            s.compare("after that", handshake("PLAIN"));
        } catch (SaslException | NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }

        s.compare("a handshake", handshake("PLAIN"));
        s.compare("the right password", message("\0ada\0" + PASSWORD));
        s.compare("a request", METADATA);
        s.compare("a handshake after the login", handshake("PLAIN"));
        s.compare("a message after the login", message("\0ada\0" + PASSWORD));
        s.compare("the connection serves on", METADATA);
    }

    /** One broker sends {@code ILLEGAL_SASL_STATE} before it closes the connection, and the other nothing. */
    private static void outOfTurn(Script s, String label, Request request) {
        Reply first = s.await(request, any -> true);
        boolean closed = isClosed(first) || (!first.succeeded() && isClosed(s.await(handshake("PLAIN"), any -> true)));
        s.observe(label + " ends the connection", closed);
    }

    private static boolean isClosed(Reply reply) {
        return reply.json().path("outcome").asText().equals(Reply.CLOSED);
    }

    private static void guessWithScram(Script s) throws SaslException, NoSuchAlgorithmException {
        SaslClient client = new ScramSaslClient(ScramMechanism.SCRAM_SHA_256, callbacks -> {
            for (Callback callback : callbacks) {
                if (callback instanceof NameCallback name) {
                    name.setName(ADA);
                } else if (callback instanceof PasswordCallback secret) {
                    secret.setPassword("wrong".toCharArray());
                }
            }
        });
        s.prepare(handshake(client.getMechanismName()));
        // The challenge has a random nonce, so it is not compared.
        Reply challenge = s.prepare(message(client.evaluateChallenge(new byte[0])));
        byte[] bytes = ((BinaryNode) challenge.json().get("authBytes")).binaryValue();
        s.compare("SCRAM with a wrong password", message(client.evaluateChallenge(bytes)));
    }

    private static Request handshake(String mechanism) {
        return request(SASL_HANDSHAKE, "mechanism: ?", mechanism);
    }

    private static Request message(String text) {
        return message(text.getBytes(UTF_8));
    }

    private static Request message(byte[] bytes) {
        return request(SASL_AUTHENTICATE, "authBytes: ?", (Object) bytes);
    }
}
