package dev.headrace.server.token;

import dev.headrace.server.login.Verdict;

/** Ends the check of a token. Its reason quotes nothing of it, and names a claim only if the signature is good. */
final class Unaccepted extends RuntimeException {
    private final transient Verdict verdict;

    Unaccepted(Verdict verdict) {
        super(null, null, false, false);
        this.verdict = verdict;
    }

    static Unaccepted refused(String reason) {
        return new Unaccepted(new Verdict.Refused(reason));
    }

    static Unaccepted notValid() {
        return refused("the token is not valid here, or no longer; get a new one");
    }

    static Unaccepted expired() {
        return refused("the token has expired; get a new one");
    }

    Verdict verdict() {
        return verdict;
    }
}
