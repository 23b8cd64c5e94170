package dev.headrace.bench.rig;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Samples;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** What each broker's timed runs gave. Every run counts; none is dropped as an outlier. */
public final class Results<T> {
    private final Map<Contender, List<T>> runs = new EnumMap<>(Contender.class);

    void add(Contender contender, T run) {
        runs.computeIfAbsent(contender, first -> new ArrayList<>()).add(run);
    }

    /** The results of those runs that have one. A broker with no such run has no samples. */
    public <R> Results<R> keep(Function<T, Optional<R>> result) {
        var kept = new Results<R>();
        runs.forEach((contender, own) ->
                own.forEach(run -> result.apply(run).ifPresent(value -> kept.add(contender, value))));
        return kept;
    }

    public Row row(String measure, ToDoubleFunction<T> value) {
        return new Row(measure, samples(Contender.HEADRACE, value), samples(Contender.KAFKA, value), null);
    }

    /** A row of the highest run alone, for a measure that is about the worst case. */
    public Row rowOfHighest(String measure, ToDoubleFunction<T> value) {
        Row all = row(measure, value);
        return new Row(measure, highest(all.headrace()), highest(all.kafka()), null);
    }

    private static @Nullable Samples highest(@Nullable Samples samples) {
        return samples == null ? null : new Samples(List.of(samples.highest()));
    }

    private @Nullable Samples samples(Contender contender, ToDoubleFunction<T> value) {
        List<T> own = runs.get(contender);
        return own == null
                ? null
                : new Samples(own.stream().map(value::applyAsDouble).toList());
    }
}
