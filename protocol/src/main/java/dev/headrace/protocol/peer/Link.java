package dev.headrace.protocol.peer;

import io.netty.buffer.ByteBuf;

/**
 * A connection between two nodes. Messages arrive whole, once and in order, until it closes; what was on its way then
 * is lost. It may also fall silent, in either direction, without closing. It queues whatever it is given, so each
 * service bounds what it has outstanding. Only the thread of the service that it belongs to may call it.
 */
public interface Link {
    /** Queues one message, made of the parts' readable bytes, and releases them. A closed link drops it. */
    void send(ByteBuf... parts);

    /** Starts sending what is queued. */
    void flush();

    /** The listener hears of it later, as of any other end. */
    void close();

    /** Hears of a link's life, on its service's thread, and never from within a call to the link or {@link Peers}. */
    interface Listener {
        /** Both ends have accepted each other's {@link Hello}. */
        void opened(Link link, Hello peer);

        /** The listener releases the message. */
        void received(ByteBuf message);

        /** The last call, also for a link that never opened. */
        void closed(End end, String detail);
    }

    /** Why a link ended. */
    enum End {
        /** The other machine says that nothing listens there, so the process is gone. */
        REFUSED,
        /** The other end answered, but belongs to another cluster or shares no protocol version with this one. */
        REJECTED,
        /** Anything else, such as a reset, a timeout or a name that does not resolve. It proves nothing. */
        BROKEN
    }
}
