package dev.headrace.server.network;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the connections that are at a stage which honest ones pass in a moment. Refusing newcomers would let those
 * that linger shut everyone out, so the oldest of the address with the most makes way. Any thread may use it.
 */
public final class Lobby {
    private final int capacity;
    private final Complaints complaints;
    private final String reason;
    private final Map<InetAddress, Set<Place>> byAddress = new LinkedHashMap<>();
    private int taken;

    /** The reason is logged for a connection that has to make way. */
    public Lobby(int capacity, Complaints complaints, String reason) {
        this.capacity = capacity;
        this.complaints = complaints;
        this.reason = reason;
    }

    /**
     * Takes a connection in.
     *
     * @param hangUp run, on any thread, if the connection has to make way
     * @return what to run, once or more often, when it has passed the stage or closed
     */
    public Runnable enter(SocketAddress from, Runnable hangUp) {
        var place = new Place(from, hangUp);
        Place evicted = add(place);
        if (evicted != null) {
            complaints.about(evicted.from, reason);
            evicted.hangUp.run();
        }
        return () -> remove(place);
    }

    private synchronized @Nullable Place add(Place place) {
        byAddress.computeIfAbsent(place.address, first -> new LinkedHashSet<>()).add(place);
        if (++taken <= capacity) {
            return null;
        }
        Place oldest = Collections.max(byAddress.values(), Comparator.comparingInt(Set::size))
                .iterator()
                .next();
        remove(oldest);
        return oldest;
    }

    private synchronized void remove(Place place) {
        Set<Place> places = byAddress.get(place.address);
        if (places != null && places.remove(place)) {
            taken--;
            if (places.isEmpty()) {
                byAddress.remove(place.address);
            }
        }
    }

    private static final class Place {
        private final SocketAddress from;
        private final InetAddress address;
        private final Runnable hangUp;

        Place(SocketAddress from, Runnable hangUp) {
            this.from = from;
            this.address =
                    from instanceof InetSocketAddress socket ? socket.getAddress() : InetAddress.getLoopbackAddress();
            this.hangUp = hangUp;
        }
    }
}
