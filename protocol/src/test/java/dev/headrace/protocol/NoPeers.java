package dev.headrace.protocol;

import dev.headrace.protocol.peer.Link;
import dev.headrace.protocol.peer.Peers;
import java.util.function.Supplier;

/** The network of a cluster of one: nobody calls, and nobody is there to be called. */
public record NoPeers(Scheduler loop) implements Peers {
    @Override
    public void dial(String host, int port, Link.Listener listener) {
        throw new AssertionError("A lone node dialled " + host + ":" + port);
    }

    @Override
    public void accept(Supplier<Link.Listener> listeners) {}
}
