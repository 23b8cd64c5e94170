package dev.headrace.bench.assign;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * One broker's assignors.
 *
 * @param <A> an assignment, as they return it
 */
interface Assigning<A> {
    /** Builds the assignor's input, which is not timed, and returns the call, which is. */
    Supplier<A> prepare(Shape shape, List<Shape.Member> members, @Nullable A current);

    Map<Uuid, ? extends Collection<Integer>> partitionsOf(A assignment, String memberId);
}
