package dev.headrace.server.login;

/** What became of an attempt to log in. A reason is for the caller and the log, so it holds nothing that was sent. */
public sealed interface Verdict {
    /** The one refusal for a wrong password and for a name that is no user's. */
    Refused WRONG_PASSWORD = new Refused("the user name or the password is wrong");

    record Accepted(Identity identity) implements Verdict {}

    record Refused(String reason) implements Verdict {}

    /** It says nothing of the password or token, and the same may be tried again later. */
    record Busy(String reason) implements Verdict {}
}
