package dev.headrace.server.api;

import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.ApiMessage;

/** Serves one Kafka API. Dispatch and the reply to ApiVersions derive from {@link #api()}. */
public interface Handler<Q extends ApiMessage, R extends ApiMessage> {
    Api<Q> api();

    /**
     * Called on the connection's event loop, so it must not block. The future may complete on any thread. A refusal is
     * a reply with an error code; a future that fails is a bug, which is logged and closes the connection. The reply
     * must set only fields that exist, or are ignorable, in the request's version.
     */
    CompletableFuture<R> handle(Q request, Call call);
}
