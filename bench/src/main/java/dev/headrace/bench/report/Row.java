package dev.headrace.bench.report;

import org.jspecify.annotations.Nullable;

/**
 * One line of the table. A broker that was not run has no samples, and a row that only informs has no target.
 *
 * @param kafkaFailure why Kafka has no samples though it was tried
 */
public record Row(
        String measure,
        @Nullable Samples headrace,
        @Nullable Samples kafka,
        @Nullable Target target,
        @Nullable String kafkaFailure) {
    public Row(String measure, @Nullable Samples headrace, @Nullable Samples kafka, @Nullable Target target) {
        this(measure, headrace, kafka, target, null);
    }

    public Row withKafkaFailure(String why) {
        return new Row(measure, headrace, null, target, why);
    }

    public Row withTarget(Target bound) {
        return new Row(measure, headrace, kafka, bound, kafkaFailure);
    }
}
