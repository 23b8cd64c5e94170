package dev.headrace.protocol;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Counts how long something took, in fixed steps and without allocating. Any thread may use it. */
public final class Durations {
    private static final long[] BOUNDS_NANOS = LongStream.of(
                    250,
                    500,
                    1_000,
                    2_500,
                    5_000,
                    10_000,
                    25_000,
                    50_000,
                    100_000,
                    250_000,
                    500_000,
                    1_000_000,
                    2_500_000,
                    10_000_000)
            .map(TimeUnit.MICROSECONDS::toNanos)
            .toArray();

    /** How many took at most so long. */
    public record Step(long atMostNanos, long count) {}

    /** The counts so far. The steps go from the shortest, and each includes those before it. */
    public record Reading(List<Step> steps, long count, long totalNanos) {}

    private final LongAdder[] counts =
            Stream.generate(LongAdder::new).limit(BOUNDS_NANOS.length + 1L).toArray(LongAdder[]::new);
    private final LongAdder totalNanos = new LongAdder();

    public void add(long nanos) {
        int step = 0;
        while (step < BOUNDS_NANOS.length && nanos > BOUNDS_NANOS[step]) {
            step++;
        }
        counts[step].increment();
        totalNanos.add(nanos);
    }

    public Reading read() {
        var steps = new ArrayList<Step>();
        long count = 0;
        for (int step = 0; step < BOUNDS_NANOS.length; step++) {
            count += counts[step].sum();
            steps.add(new Step(BOUNDS_NANOS[step], count));
        }
        return new Reading(steps, count + counts[BOUNDS_NANOS.length].sum(), totalNanos.sum());
    }
}
