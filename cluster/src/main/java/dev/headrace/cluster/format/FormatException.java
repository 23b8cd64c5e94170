package dev.headrace.cluster.format;

import java.io.IOException;

/** Stored bytes cannot be read, because they are damaged or were written by a newer release. */
public final class FormatException extends IOException {
    private final boolean newer;

    private FormatException(String message, boolean newer) {
        super(message);
        this.newer = newer;
    }

    public static FormatException damaged(String how) {
        return new FormatException("is damaged (" + how + ")", false);
    }

    public static FormatException newer(String what) {
        return new FormatException("was written by a newer release of Headrace (" + what + ")", true);
    }

    public boolean isNewer() {
        return newer;
    }

    /** One line for an operator, with the place and the remedy. */
    public IOException in(String place) {
        String remedy = newer ? "run that release" : "restore the data directory from a backup";
        return new IOException(place + " " + getMessage() + ". Nothing was changed; " + remedy, this);
    }
}
