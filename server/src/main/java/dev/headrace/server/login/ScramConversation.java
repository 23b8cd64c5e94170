package dev.headrace.server.login;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.login.Credential;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.login.User;
import java.net.InetAddress;
import java.security.NoSuchAlgorithmException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.ScramCredentialCallback;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.apache.kafka.common.security.scram.internals.ScramSaslServer;
import org.jspecify.annotations.Nullable;

/**
 * RFC 5802, by Kafka's server, which is made directly so that no security provider is installed in the JVM. Its
 * exceptions quote what the client sent, so they are never shown. One login thread at a time uses the state.
 */
final class ScramConversation implements Conversation {
    /** Kafka's parser is a regular expression, which takes stack for each character of a name. */
    private static final int MAX_MESSAGE_BYTES = 1024;

    private final Authenticator authenticator;
    private final InetAddress from;
    private final ScramMechanism mechanism;
    private @Nullable ScramSaslServer server;
    private String name = "";
    private @Nullable Credential real;
    private byte[] signature = new byte[0];

    ScramConversation(Authenticator authenticator, InetAddress from, ScramMechanism mechanism) {
        this.authenticator = authenticator;
        this.from = from;
        this.mechanism = mechanism;
    }

    @Override
    public CompletableFuture<Step> next(byte[] message) {
        ScramSaslServer begun = server;
        if (message.length > MAX_MESSAGE_BYTES) {
            return authenticator.turnAway(MALFORMED).thenApply(Conclusion::new);
        }
        if (begun == null) {
            return authenticator.offLoop(() -> challenge(message), new Conclusion(Authenticator.OVERLOADED));
        }
        return authenticator
                .judge(
                        name,
                        from,
                        () -> authenticator.offLoop(
                                () -> completedFuture(verify(begun, message)), Authenticator.OVERLOADED))
                .thenApply(verdict -> new Conclusion(verdict, signature));
    }

    private CompletableFuture<Step> challenge(byte[] first) {
        try {
            server = new ScramSaslServer(mechanism, Map.of(), this::lookUp);
            return completedFuture(new Challenge(server.evaluateResponse(first)));
        } catch (SaslException | RuntimeException unreadable) {
            return authenticator.turnAway(MALFORMED).thenApply(Conclusion::new);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("This Java runtime cannot compute " + mechanism.mechanismName(), e);
        }
    }

    private void lookUp(Callback[] callbacks) {
        for (Callback callback : callbacks) {
            if (callback instanceof NameCallback named) {
                name = named.getDefaultName();
            } else if (callback instanceof ScramCredentialCallback wanted) {
                Logins logins = authenticator.logins();
                // Also for a user, whose challenge must take no less time.
                Credential decoy = authenticator.decoysFor(logins).forScram(name, mechanism);
                User user = logins.user(name);
                real = user == null ? null : user.credential(mechanism);
                Credential shown = real == null ? decoy : real;
                wanted.scramCredential(new ScramCredential(
                        shown.salt().bytes(),
                        shown.storedKey().bytes(),
                        shown.serverKey().bytes(),
                        shown.iterations()));
            }
        }
    }

    private Verdict verify(ScramSaslServer begun, byte[] last) {
        try {
            signature = begun.evaluateResponse(last);
        } catch (SaslException | RuntimeException wrongProof) {
            return Verdict.WRONG_PASSWORD;
        }
        // The password may have changed since the challenge.
        User user = authenticator.logins().user(name);
        return user != null && real != null && real.equals(user.credential(mechanism))
                ? new Verdict.Accepted(Identity.of(user))
                : Verdict.WRONG_PASSWORD;
    }
}
