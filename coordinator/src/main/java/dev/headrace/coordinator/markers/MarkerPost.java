package dev.headrace.coordinator.markers;

import dev.headrace.protocol.Scheduler;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/**
 * Gathers the markers that a node's coordinators send in one turn into a delivery for each node. It tries once, and
 * never waits for an earlier delivery. The scheduler's thread owns it.
 */
public final class MarkerPost {
    static final int MAX_ITEMS_PER_DELIVERY = 10_000;

    /** Repeats travel apart, since they are the ones that are likely to be slow again. */
    private record Route(int nodeId, boolean repeats) {}

    private record Parcel(Delivery.Item item, CompletableFuture<Errors> outcome) {}

    private final Scheduler scheduler;
    private final MarkerTransport transport;
    private Map<Route, List<Parcel>> waiting = new LinkedHashMap<>();
    private long nextNumber;

    public MarkerPost(Scheduler scheduler, MarkerTransport transport) {
        this.scheduler = scheduler;
        this.transport = transport;
    }

    /** The future completes on any thread, after a bounded time, and never fails. */
    CompletableFuture<Errors> send(int nodeId, Delivery.Item item, boolean repeat) {
        if (waiting.isEmpty()) {
            scheduler.execute(this::flush);
        }
        var parcel = new Parcel(item, new CompletableFuture<>());
        waiting.computeIfAbsent(new Route(nodeId, repeat), route -> new ArrayList<>())
                .add(parcel);
        return parcel.outcome();
    }

    private void flush() {
        Map<Route, List<Parcel>> due = waiting;
        waiting = new LinkedHashMap<>();
        due.forEach((route, parcels) -> {
            for (int from = 0; from < parcels.size(); from += MAX_ITEMS_PER_DELIVERY) {
                deliver(route.nodeId(), parcels.subList(from, Math.min(parcels.size(), from + MAX_ITEMS_PER_DELIVERY)));
            }
        });
    }

    private void deliver(int nodeId, List<Parcel> parcels) {
        var delivery =
                new Delivery(nextNumber++, parcels.stream().map(Parcel::item).toList());
        var unused = transport.send(nodeId, delivery).whenComplete((errors, failure) -> {
            boolean answered = failure == null && errors.size() == parcels.size();
            for (int i = 0; i < parcels.size(); i++) {
                parcels.get(i).outcome().complete(answered ? errors.get(i) : Errors.NETWORK_EXCEPTION);
            }
        });
    }
}
