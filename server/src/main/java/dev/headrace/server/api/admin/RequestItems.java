package dev.headrace.server.api.admin;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** For requests that name several things and get a result for each. */
final class RequestItems {
    private static final int WAVE_SIZE = 64;

    private RequestItems() {}

    /** The keys that more than one item has. */
    static <T, K> Set<K> repeated(Iterable<T> items, Function<T, K> key) {
        Set<K> seen = new HashSet<>();
        Set<K> repeated = new LinkedHashSet<>();
        for (T item : items) {
            if (!seen.add(key.apply(item))) {
                repeated.add(key.apply(item));
            }
        }
        return repeated;
    }

    /**
     * Runs the step for each item, and gives the results in order. Items go in waves, because a node limits the changes
     * that may wait, and one large request must neither hit that limit nor use it up for everyone else.
     */
    static <T, R> CompletableFuture<List<R>> each(Iterable<T> items, Function<T, CompletableFuture<R>> step) {
        CompletableFuture<List<R>> results = CompletableFuture.completedFuture(new ArrayList<>());
        for (List<T> wave : waves(items)) {
            results = results.thenCompose(earlier -> {
                List<CompletableFuture<R>> steps = wave.stream().map(step).toList();
                return CompletableFuture.allOf(steps.toArray(CompletableFuture<?>[]::new))
                        .thenApply(unused -> {
                            steps.forEach(done -> earlier.add(done.join()));
                            return earlier;
                        });
            });
        }
        return results;
    }

    private static <T> List<List<T>> waves(Iterable<T> items) {
        List<List<T>> waves = new ArrayList<>();
        for (T item : items) {
            if (waves.isEmpty() || waves.get(waves.size() - 1).size() == WAVE_SIZE) {
                waves.add(new ArrayList<>());
            }
            waves.get(waves.size() - 1).add(item);
        }
        return waves;
    }
}
