package dev.headrace.server.login;

import java.util.concurrent.CompletableFuture;

/** The server's side of one SASL exchange. It is given one message at a time, and none after its conclusion. */
interface Conversation {
    Verdict MALFORMED = new Verdict.Refused("the message is malformed; check that the client uses this mechanism");
    Verdict ON_BEHALF =
            new Verdict.Refused("a login on behalf of someone else is not supported; give no authorization id");

    /** What a message leads to. */
    sealed interface Step {}

    /** The client has more to say, once it has read this. */
    @SuppressWarnings("ArrayRecordComponent") // It goes straight into a reply.
    record Challenge(byte[] message) implements Step {}

    /** The message is sent only if the login is accepted. */
    @SuppressWarnings("ArrayRecordComponent")
    record Conclusion(Verdict verdict, byte[] message) implements Step {
        Conclusion(Verdict verdict) {
            this(verdict, new byte[0]);
        }
    }

    /** Does not block. The future may complete on any thread. */
    CompletableFuture<Step> next(byte[] message);
}
