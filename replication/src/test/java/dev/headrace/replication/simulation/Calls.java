package dev.headrace.replication.simulation;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;

/** Requests about transactions, from clients and between nodes. Any may be lost, repeated, or overtaken by later ones. */
final class Calls {
    private static final int TIMEOUT_MS = 1_500;

    private final World world;
    private final Network network;
    private double mishapChance;

    Calls(World world, Network network) {
        this.world = world;
        this.network = network;
        this.mishapChance = world.pick(List.of(0.0, 0.01, 0.03, 0.08));
    }

    void endMishaps() {
        mishapChance = 0;
    }

    /**
     * The future has the first answer, or fails in a bounded time.
     *
     * @param from null for a client, which no cut holds up
     * @param to null if the node is down
     * @param request gives null for a request that is dropped on arrival
     */
    <T> CompletableFuture<T> call(Run from, Run to, Function<Branch, CompletableFuture<T>> request) {
        var answer = new CompletableFuture<T>();
        Runnable giveUp = () -> answer.completeExceptionally(new TimeoutException());
        if (to == null || (from != null && from.hasEnded())) {
            world.afterMs(1, giveUp);
            return answer;
        }
        Consumer<T> reply = value -> {
            if (!to.hasEnded() && (from == null || network.carries(to.node, from.node))) {
                world.afterUs(delayUs(), () -> answer.complete(value));
            }
        };
        Runnable arrive = () -> to.request(() -> {
            CompletableFuture<T> served = request.apply(to.branch());
            if (served != null) {
                var unused = served.whenComplete((value, failure) -> {
                    if (failure == null) {
                        reply.accept(value);
                    } else {
                        world.failBecause(failure, "Node " + to.node + " failed to answer a request");
                    }
                });
            }
        });
        if (from == null || network.carries(from.node, to.node)) {
            world.afterUs(delayUs(), arrive);
            if (world.chance(mishapChance)) {
                world.reach(Moment.REQUEST_REPEATED);
                world.afterMs(world.spread(1, Faults.LONGEST_MS), arrive);
            }
        }
        // A connection that breaks ends the wait early, though the request may still be served.
        world.afterMs(world.chance(mishapChance) ? world.spread(1, 100) : TIMEOUT_MS, giveUp);
        return answer;
    }

    private long delayUs() {
        return world.chance(mishapChance) ? world.spread(5, 3_000) * World.MS : network.delayUs();
    }
}
