package dev.headrace.server.metrics;

/** Reads a part's counters. It is called on the metrics thread at each scrape, and may block briefly. */
@FunctionalInterface
public interface MetricSource {
    void report(Samples samples);
}
