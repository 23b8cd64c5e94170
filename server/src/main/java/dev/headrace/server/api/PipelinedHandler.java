package dev.headrace.server.api;

import dev.headrace.protocol.frames.RequestFrame;
import org.apache.kafka.common.protocol.ApiMessage;

/** Serves an API whose next request may start while earlier ones on the connection still await their replies. */
public interface PipelinedHandler<Q extends ApiMessage> {
    Api<Q> api();

    /** Makes what serves one connection. */
    Lane<Q> openLane();

    /** The requests of one connection. */
    interface Lane<Q> {
        /** Called on the event loop, once the request before has been admitted. */
        void start(Q request, RequestFrame frame, Call call, Ticket ticket);
    }

    /** How one request reports its progress, from any thread. */
    interface Ticket {
        /** Has the action run on the event loop, up to a second late, unless there is an outcome by then. */
        void onTimeout(long timeoutMs, Runnable action);

        /** The request has its place in the order. The frame is released, so retain what is still needed. */
        void admit();

        /** The first outcome counts: this, {@link #finishSilently} or {@link #hangUp}. */
        void reply(ApiMessage reply);

        void finishSilently();

        /** Closes the connection after the earlier replies. */
        void hangUp(String reason);

        /** Nothing of the request is in memory any more, so its bytes go back to the budget. */
        void settle();
    }
}
