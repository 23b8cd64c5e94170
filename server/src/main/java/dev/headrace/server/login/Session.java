package dev.headrace.server.login;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.login.Logins;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.Text;
import dev.headrace.server.api.Caller;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.jspecify.annotations.Nullable;

/** Who one Kafka connection is, and whether it may be served. The connection's event loop owns it. */
public final class Session {
    public static final int MAX_FRAME_BYTES_BEFORE_LOGIN = 32 * 1024;
    static final long MAX_LOGIN_MS = 30_000;

    /** The session's hold on its connection. Each reason is for the log. */
    public interface Line {
        /** Starts no further request, and closes once the one under way is answered. */
        void closeAfterReply(String reason);

        void closeNow(String reason);
    }

    /** A login that has succeeded. {@code endsAtMs} is by the monotonic clock, or {@link Identity#NEVER}. */
    private record Login(Identity identity, String mechanism, long endsAtMs) {}

    /** A login that has begun. After a handshake of version 0 its messages come bare, with no Kafka header. */
    private record Attempt(String mechanism, Conversation conversation, boolean bare) {}

    private final Sessions node;
    private final long id;
    private final Scheduler loop;
    private Caller caller;
    private @Nullable Line line;
    private @Nullable Login login;
    private @Nullable Attempt attempt;
    private Scheduler.@Nullable Timer deadline;
    private Logins reviewed = Logins.NONE;
    private boolean served;

    Session(Sessions node, long id, Caller caller, Scheduler loop) {
        this.node = node;
        this.id = id;
        this.caller = caller;
        this.loop = loop;
    }

    public void open(Line connection) {
        line = connection;
        node.add(this);
        if (lacksLogin()) {
            setDeadline();
        }
    }

    public void close() {
        cancelDeadline();
        node.remove(this);
    }

    /** No other connection to this process has it. */
    public long id() {
        return id;
    }

    public Caller caller() {
        return caller;
    }

    /** Whether it has yet to log in, as it must. */
    public boolean lacksLogin() {
        return login == null && node.logins().required() && caller.principal().equals(KafkaPrincipal.ANONYMOUS);
    }

    public boolean expectsBareMessage() {
        return attempt != null && attempt.bare();
    }

    /** Called before each request. Returns why it must close the connection instead, or null. */
    public @Nullable String objectionTo(ApiKeys key) {
        if (key == ApiKeys.API_VERSIONS || key == ApiKeys.SASL_HANDSHAKE || key == ApiKeys.SASL_AUTHENTICATE) {
            return null;
        }
        if (attempt != null) {
            return "it sent " + key.name + " in the middle of a login";
        }
        if (lacksLogin()) {
            return "it sent " + key.name + " without logging in; configure SASL in the client";
        }
        if (login != null && login.endsAtMs() != Identity.NEVER && loop.monotonicMs() >= login.endsAtMs()) {
            return "the login of " + who() + " has expired, and it did not log in again";
        }
        served = true;
        return revocation();
    }

    /** Begins a login, or with KIP-368 the renewal of one that will expire. */
    public Errors handshake(String mechanism, boolean bare) {
        if (attempt != null) {
            return refuse(Errors.ILLEGAL_SASL_STATE, "it sent SaslHandshake in the middle of a login");
        }
        boolean timely = login != null ? login.endsAtMs() != Identity.NEVER && !bare : !served && node.hasLogins();
        if (!timely) {
            return Errors.ILLEGAL_SASL_STATE;
        }
        Conversation conversation = node.converse(mechanism, caller.address());
        if (conversation == null || (login != null && !login.mechanism().equals(mechanism))) {
            return refuse(
                    Errors.UNSUPPORTED_SASL_MECHANISM,
                    "it asked for the SASL mechanism " + Text.quote(mechanism) + "; use "
                            + (login != null ? login.mechanism() + " again" : "one of " + node.mechanisms()));
        }
        setDeadline();
        attempt = new Attempt(mechanism, conversation, bare);
        return Errors.NONE;
    }

    public CompletableFuture<SaslAuthenticateResponseData> authenticate(byte[] message) {
        Attempt current = attempt;
        if (current == null) {
            if (lacksLogin()) {
                line().closeAfterReply("it sent SaslAuthenticate before SaslHandshake");
            }
            return completedFuture(
                    failure(Errors.ILLEGAL_SASL_STATE, "No login is under way; send SaslHandshake first"));
        }
        return current.conversation().next(message).thenApplyAsync(step -> answer(current, step), loop);
    }

    /** Has the connection closed if a change to the logins has taken away its right to be. Any thread may call it. */
    void review() {
        loop.execute(() -> {
            String reason = served && lacksLogin() ? "the cluster now requires logins" : revocation();
            if (reason != null) {
                line().closeNow(reason);
            } else if (lacksLogin() && node.has(this)) {
                setDeadline();
            }
        });
    }

    @SuppressWarnings("ReferenceEquality") // They are the same object until something changes.
    private @Nullable String revocation() {
        if (login == null) {
            return null;
        }
        Logins current = node.logins();
        if (current != reviewed && !login.identity().holdsIn(current)) {
            return "the user " + who() + " has been deleted";
        }
        reviewed = current;
        return null;
    }

    private SaslAuthenticateResponseData answer(Attempt current, Conversation.Step step) {
        if (step instanceof Conversation.Challenge challenge) {
            return new SaslAuthenticateResponseData().setErrorMessage(null).setAuthBytes(challenge.message());
        }
        var conclusion = (Conversation.Conclusion) step;
        if (conclusion.verdict() instanceof Verdict.Accepted accepted) {
            return admit(current.mechanism(), accepted.identity(), conclusion.message());
        }
        if (conclusion.verdict() instanceof Verdict.Refused refused) {
            return fail(current.mechanism(), refused.reason());
        }
        // Clients give up for good on an error, but try again after a lost connection.
        String reason = ((Verdict.Busy) conclusion.verdict()).reason();
        line().closeNow(reason);
        return failure(Errors.SASL_AUTHENTICATION_FAILED, reason);
    }

    private SaslAuthenticateResponseData admit(String mechanism, Identity identity, byte[] message) {
        if (!identity.holdsIn(node.logins())) {
            return fail(mechanism, Verdict.WRONG_PASSWORD.reason());
        }
        if (login != null && !login.identity().principal().equals(identity.principal())) {
            return fail(mechanism, "a connection cannot change its user; open another");
        }
        long lifetimeMs = node.lifetimeMs(identity, loop.wallClockMs());
        boolean expires = lifetimeMs != Identity.NEVER;
        login = new Login(identity, mechanism, expires ? loop.monotonicMs() + lifetimeMs : Identity.NEVER);
        caller = new Caller(identity.principal(), caller.address(), caller.listener());
        attempt = null;
        cancelDeadline();
        return new SaslAuthenticateResponseData()
                .setErrorMessage(null)
                .setAuthBytes(message)
                .setSessionLifetimeMs(expires ? lifetimeMs : 0);
    }

    private SaslAuthenticateResponseData fail(String mechanism, String reason) {
        line().closeAfterReply("its login with " + mechanism + " failed: " + reason);
        return failure(Errors.SASL_AUTHENTICATION_FAILED, "Authentication with " + mechanism + " failed: " + reason);
    }

    private Errors refuse(Errors error, String reason) {
        line().closeAfterReply(reason);
        return error;
    }

    private static SaslAuthenticateResponseData failure(Errors error, String message) {
        return new SaslAuthenticateResponseData().setErrorCode(error.code()).setErrorMessage(message);
    }

    /** One that is running already stays. */
    private void setDeadline() {
        if (deadline == null) {
            deadline = loop.schedule(
                    MAX_LOGIN_MS, () -> line().closeNow("it did not log in within " + MAX_LOGIN_MS / 1000 + " s"));
        }
    }

    private void cancelDeadline() {
        if (deadline != null) {
            deadline.cancel();
            deadline = null;
        }
    }

    private String who() {
        return Text.quote(caller.principal().getName());
    }

    private Line line() {
        if (line == null) {
            throw new IllegalStateException("The session has not been opened");
        }
        return line;
    }
}
