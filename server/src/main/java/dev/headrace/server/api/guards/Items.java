package dev.headrace.server.api.guards;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Divides the items of a request. */
final class Items {
    private Items() {}

    /** Takes those that are not allowed out of the request's own collection, and returns them in order. */
    static <T> List<T> takeRefused(Collection<T> items, Predicate<T> allowed) {
        List<T> refused = new ArrayList<>();
        items.removeIf(item -> !allowed.test(item) && refused.add(item));
        return refused;
    }

    /** A copy without those that are not allowed, for a list in a reply, which may be unmodifiable. */
    static <T> List<T> only(List<T> items, Predicate<T> allowed) {
        return items.stream().filter(allowed).toList();
    }

    static <T> List<T> joined(List<T> first, Stream<T> second) {
        return Stream.concat(first.stream(), second).toList();
    }
}
