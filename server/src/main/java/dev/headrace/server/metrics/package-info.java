/** Prometheus metrics, read from plain counters at each scrape. Micrometer is not loaded until the first one. */
@NullMarked
package dev.headrace.server.metrics;

import org.jspecify.annotations.NullMarked;
