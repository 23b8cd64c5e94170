package dev.headrace.server.http;

import dev.headrace.cluster.login.User;
import dev.headrace.server.api.Caller;
import io.netty.handler.codec.http.HttpRequest;
import org.jspecify.annotations.Nullable;

/**
 * A whole request, before it has a route. Its body is on the heap, so it needs no release.
 *
 * @param passwordHolder the caller, if this request has its password
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Received(
        HttpRequest head,
        byte[] body,
        Caller caller,
        boolean relayed,
        @Nullable User passwordHolder) {
    /** Straight from a client. */
    Received(HttpRequest head, byte[] body, Caller caller) {
        this(head, body, caller, false, null);
    }
}
