package dev.headrace.server.tls;

import java.io.IOException;

/** Why a key or certificate cannot be used, in one line that gives the file, the cause and the remedy, and no secret. */
public final class BadMaterial extends IOException {
    public BadMaterial(String message) {
        super(message);
    }

    public BadMaterial(String message, Throwable cause) {
        super(message, cause);
    }
}
