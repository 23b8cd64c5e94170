package dev.headrace.server.network;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Broken connections are routine, so they are logged only on request. One logger lets one setting show them all. */
public final class ConnectionErrors {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionErrors.class);

    private ConnectionErrors() {}

    /** The kind completes "The ... connection". */
    public static void trace(String kind, @Nullable Object address, Throwable cause) {
        LOG.debug("The {} connection with {} failed", kind, address, cause);
    }
}
