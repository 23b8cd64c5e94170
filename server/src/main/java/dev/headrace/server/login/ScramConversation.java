package dev.headrace.server.login;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.login.Credential;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.Secret;
import dev.headrace.cluster.login.User;
import java.net.InetAddress;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.concurrent.CompletableFuture;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ClientFinalMessage;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ClientFirstMessage;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ServerFinalMessage;
import org.apache.kafka.common.security.scram.internals.ScramMessages.ServerFirstMessage;
import org.jspecify.annotations.Nullable;

/**
 * RFC 5802, with Kafka's messages and arithmetic but not its server, which turns away older releases of librdkafka. The
 * parsers' exceptions quote what the client sent, so they are never shown. One thread at a time uses the state.
 */
final class ScramConversation implements Conversation {
    /** Kafka's parser is a regular expression, which takes stack for each character of a name. */
    private static final int MAX_MESSAGE_BYTES = 1024;

    private static final SecureRandom RANDOM = new SecureRandom();

    /** The first round. The credential may be a decoy. */
    private record Opening(String name, Credential credential, ClientFirstMessage hello, ServerFirstMessage challenge) {
        /** librdkafka 2.0 puts its own nonce before the one that it was sent. Either way the proof covers ours. */
        boolean isAnsweredWith(String nonce) {
            return nonce.equals(challenge.nonce()) || nonce.equals(hello.nonce() + challenge.nonce());
        }
    }

    private final Authenticator authenticator;
    private final InetAddress from;
    private final ScramMechanism mechanism;
    private @Nullable Opening opening;
    private byte[] farewell = new byte[0];

    ScramConversation(Authenticator authenticator, InetAddress from, ScramMechanism mechanism) {
        this.authenticator = authenticator;
        this.from = from;
        this.mechanism = mechanism;
    }

    @Override
    public CompletableFuture<Step> next(byte[] message) {
        Opening opened = opening;
        if (message.length > MAX_MESSAGE_BYTES) {
            return turnAway(MALFORMED);
        }
        if (opened == null) {
            return authenticator.offLoop(() -> challenge(message), new Conclusion(Authenticator.OVERLOADED));
        }
        return authenticator
                .judge(
                        opened.name(),
                        from,
                        () -> authenticator.offLoop(
                                () -> completedFuture(verify(opened, message)), Authenticator.OVERLOADED))
                .thenApply(verdict -> new Conclusion(verdict, farewell));
    }

    private CompletableFuture<Step> challenge(byte[] message) {
        ClientFirstMessage hello;
        String name;
        try {
            hello = new ClientFirstMessage(message);
            name = ScramFormatter.username(hello.saslName());
            if (hello.extensions().tokenAuthenticated()) {
                return turnAway(new Verdict.Refused("there are no delegation tokens; log in as a user"));
            }
        } catch (SaslException | RuntimeException unreadable) {
            return turnAway(MALFORMED);
        }
        if (!hello.authorizationId().isEmpty() && !hello.authorizationId().equals(hello.saslName())) {
            return turnAway(ON_BEHALF);
        }
        Logins logins = authenticator.logins();
        // Also for a user, whose challenge must take no less time.
        Credential decoy = authenticator.decoysFor(logins).forScram(name, mechanism);
        User user = logins.user(name);
        Credential real = user == null ? null : user.credential(mechanism);
        Credential shown = real == null ? decoy : real;
        var challenge = new ServerFirstMessage(
                hello.nonce(),
                ScramFormatter.secureRandomString(RANDOM),
                shown.salt().bytes(),
                shown.iterations());
        opening = new Opening(name, shown, hello, challenge);
        return completedFuture(new Challenge(challenge.toBytes()));
    }

    private Verdict verify(Opening opened, byte[] message) {
        ClientFinalMessage answer;
        try {
            answer = new ClientFinalMessage(message);
        } catch (SaslException | RuntimeException unreadable) {
            return MALFORMED;
        }
        if (!opened.isAnsweredWith(answer.nonce()) || answer.proof().length != Credential.keyBytes(mechanism)) {
            return MALFORMED;
        }
        Credential credential = opened.credential();
        try {
            var scram = new ScramFormatter(mechanism);
            byte[] signature =
                    scram.clientSignature(credential.storedKey().bytes(), opened.hello(), opened.challenge(), answer);
            boolean proven = new Secret(scram.storedKey(signature, answer.proof())).equals(credential.storedKey());
            // The password may have changed since the challenge.
            User user = authenticator.logins().user(opened.name());
            if (!proven || user == null || !credential.equals(user.credential(mechanism))) {
                return Verdict.WRONG_PASSWORD;
            }
            byte[] ours =
                    scram.serverSignature(credential.serverKey().bytes(), opened.hello(), opened.challenge(), answer);
            farewell = new ServerFinalMessage(null, ours).toBytes();
            return new Verdict.Accepted(Identity.of(user));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java runtime cannot compute " + mechanism.mechanismName(), e);
        }
    }

    private CompletableFuture<Step> turnAway(Verdict verdict) {
        return authenticator.turnAway(verdict).thenApply(Conclusion::new);
    }
}
