package dev.headrace.cluster.member;

import dev.headrace.protocol.peer.Link;

/** One end of a conversation with a node, which may be this one. The control loop owns it. */
interface Channel {
    /** Dropped unless the channel is open. */
    void send(Message message);

    /** Its handler hears nothing more. */
    void close();

    /** Hears from a channel, never from within a call to it. */
    interface Handler {
        default void opened(Channel channel) {}

        void received(Channel channel, Message message);

        /** The channel has ended, or never opened, other than by {@link Channel#close}. */
        void ended(Channel channel, Link.End end);
    }
}
