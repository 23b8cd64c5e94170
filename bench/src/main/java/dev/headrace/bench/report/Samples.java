package dev.headrace.bench.report;

import java.util.List;

/** The results of repeated runs; at least one. */
public record Samples(List<Double> values) {
    public Samples {
        if (values.isEmpty()) {
            throw new IllegalArgumentException("No samples");
        }
        values = values.stream().sorted().toList();
    }

    public double median() {
        return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
    }

    public double lowest() {
        return values.get(0);
    }

    public double highest() {
        return values.get(values.size() - 1);
    }
}
