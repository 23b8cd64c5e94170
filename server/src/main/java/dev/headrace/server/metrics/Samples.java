package dev.headrace.server.metrics;

import dev.headrace.protocol.Durations;

/**
 * Receives the current values during a scrape. Names are Prometheus's, with their unit. Labels are name and value in
 * turn; their values come from fixed sets, or their source bounds how many it reports. A series lasts while it is reported.
 */
public interface Samples {
    /** A value that only grows. Its name ends in {@code _total}. */
    void counter(String name, String help, long value, String... labels);

    /** A counter of time. Its name ends in {@code _seconds_total}. */
    void seconds(String name, String help, long nanos, String... labels);

    /** Its name ends in {@code _seconds}. */
    void histogram(String name, String help, Durations.Reading durations, String... labels);

    void gauge(String name, String help, long value, String... labels);

    /** A gauge that cannot be read just now. It shows as NaN, and never as its last value or as zero. */
    void unknownGauge(String name, String help, String... labels);
}
