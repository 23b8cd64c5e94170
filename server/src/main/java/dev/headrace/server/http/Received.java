package dev.headrace.server.http;

import dev.headrace.server.api.Caller;
import io.netty.handler.codec.http.HttpRequest;

/** A whole request, before it has a route. Its body is on the heap, so it needs no release. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Received(HttpRequest head, byte[] body, Caller caller, boolean relayed) {
    /** Straight from a client. */
    Received(HttpRequest head, byte[] body, Caller caller) {
        this(head, body, caller, false);
    }
}
