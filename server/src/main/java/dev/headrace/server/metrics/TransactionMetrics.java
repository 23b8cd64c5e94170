package dev.headrace.server.metrics;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.headrace.coordinator.transaction.Census;
import dev.headrace.coordinator.transaction.TransactionCoordinator;
import dev.headrace.coordinator.transaction.TransactionCounts;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The transactions that this node coordinates. The gauges are NaN while it loads them, or does not answer in time. */
public record TransactionMetrics(TransactionCoordinator coordinator) implements MetricSource {
    private static final long WAIT_SECONDS = 2;

    @Override
    public void report(Samples samples) {
        TransactionCounts counts = coordinator.counts();
        String ended = "headrace_transactions_ended_total";
        String endedHelp = "Transactions that this node has decided";
        samples.counter(ended, endedHelp, counts.committed(), "outcome", "commit");
        samples.counter(ended, endedHelp, counts.aborted(), "outcome", "abort");
        samples.counter(
                "headrace_transactions_timed_out_total",
                "Transactions that this node has aborted because their time was up",
                counts.timedOut());

        var gauges = new Gauges(
                samples,
                coordinator
                        .census()
                        .orTimeout(WAIT_SECONDS, SECONDS)
                        .exceptionally(unanswered -> null)
                        .join());
        String unfinished = "Unfinished transactions that this node coordinates";
        gauges.report("headrace_transactions", unfinished, Census::open, "state", "open");
        gauges.report("headrace_transactions", unfinished, Census::completing, "state", "completing");
        gauges.report("headrace_transactional_ids", "Transactional ids that this node coordinates", Census::ids);
        gauges.report(
                "headrace_transaction_oldest_age_seconds",
                "Time since the oldest unfinished transaction that this node coordinates began",
                census -> census.oldestAgeMs() / 1000);
    }

    private record Gauges(Samples samples, @Nullable Census census) {
        void report(String name, String help, ToLongFunction<Census> value, String... labels) {
            if (census == null) {
                samples.unknownGauge(name, help, labels);
            } else {
                samples.gauge(name, help, value.applyAsLong(census), labels);
            }
        }
    }
}
