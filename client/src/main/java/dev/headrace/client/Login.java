package dev.headrace.client;

import org.jspecify.annotations.Nullable;

/** What a member's HTTP calls log in with. Any thread may call it. */
interface Login extends AutoCloseable {
    /** For an open cluster, or a client certificate. */
    Login NONE = (nodes, timeoutMs) -> null;

    /** The value of the Authorization header for a call that starts now, or null for none. */
    @Nullable
    String authorization(Nodes nodes, long timeoutMs);

    /** Hears that a node has refused this value, and says whether the next may fare better. */
    default boolean hasAnotherAfter(@Nullable String refused) {
        return false;
    }

    @Override
    default void close() {}
}
