package dev.headrace.bench.report;

import org.jspecify.annotations.Nullable;

/** One line of the table. A broker that was not run has no samples, and a row that only informs has no target. */
public record Row(
        String measure,
        @Nullable Samples headrace,
        @Nullable Samples kafka,
        @Nullable Target target) {
    public Row withTarget(Target bound) {
        return new Row(measure, headrace, kafka, bound);
    }
}
