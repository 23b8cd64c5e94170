package dev.headrace.server.metrics;

import dev.headrace.protocol.Durations;
import dev.headrace.server.network.Traffic;
import java.util.function.LongSupplier;
import org.apache.kafka.common.protocol.ApiKeys;

/** What Kafka clients do. An API appears once it has been used, and an error once it has occurred. */
public record TrafficMetrics(Traffic traffic, LongSupplier bytesInFlight) implements MetricSource {
    @Override
    public void report(Samples samples) {
        for (ApiKeys api : ApiKeys.values()) {
            Durations.Reading times = traffic.requestTimes(api);
            if (times.count() > 0) {
                samples.counter("headrace_requests_total", "Requests served", times.count(), "api", api.name);
                samples.histogram(
                        "headrace_request_seconds", "Time spent on requests, waiting included", times, "api", api.name);
            }
        }
        traffic.errors()
                .counts()
                .forEach((kind, count) -> samples.counter(
                        "headrace_request_errors_total",
                        "Error codes in replies",
                        count,
                        "api",
                        kind.api().name,
                        "error",
                        kind.error().name()));
        samples.counter("headrace_received_bytes_total", "Bytes from Kafka clients", traffic.receivedBytes());
        samples.counter("headrace_sent_bytes_total", "Bytes to Kafka clients", traffic.sentBytes());
        samples.gauge("headrace_in_flight_bytes", "Bytes of requests in memory", bytesInFlight.getAsLong());
        samples.gauge(
                "headrace_unread_reply_bytes",
                "Bytes of replies that wait for their clients",
                traffic.unreadReplyBytes());
        samples.counter(
                "headrace_refused_connections_total",
                "Connections turned away because too many were open",
                traffic.refusedConnections());
        samples.gauge("headrace_connections", "Open Kafka connections", traffic.openConnections());
        samples.counter(
                "headrace_dropped_connections_total",
                "Connections closed for what the client sent, or failed to send or read",
                traffic.droppedConnections());
    }
}
