package dev.headrace.server.metrics;

/**
 * Receives the current values during a scrape. Names are Prometheus's, with their unit. Labels are name and value in
 * turn; their values come from fixed sets, never from users, because a series stays for the life of the process.
 */
public interface Samples {
    /** A value that only grows. Its name ends in {@code _total}. */
    void counter(String name, String help, double value, String... labels);

    void gauge(String name, String help, double value, String... labels);
}
