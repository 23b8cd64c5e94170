package dev.headrace.protocol.peer;

import dev.headrace.protocol.Scheduler;
import java.util.function.Supplier;

/** The way to other nodes, for one {@link Service}. */
public interface Peers {
    /** The service's thread. Everything else here is called on it, and calls back on it. */
    Scheduler loop();

    /** Tries once to open a link, resolving the host afresh. The listener hears within a few seconds how that went. */
    void dial(String host, int port, Link.Listener listener);

    /** Takes the links that others open, each with a new listener. Until this is called they end as broken. */
    void accept(Supplier<Link.Listener> listeners);
}
