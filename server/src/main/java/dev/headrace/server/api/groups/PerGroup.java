package dev.headrace.server.api.groups;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A request that names several groups is one request to each, as they may be in different partitions. */
final class PerGroup {
    private PerGroup() {}

    /** The answers, in the order of the groups. */
    static <G, A> CompletableFuture<List<A>> ask(List<G> groups, Function<G, CompletableFuture<A>> request) {
        List<CompletableFuture<A>> answers = groups.stream().map(request).toList();
        return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
                .thenApply(all -> answers.stream().map(CompletableFuture::join).toList());
    }
}
