package dev.headrace.server.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The only class that touches Micrometer. Owned by the metrics thread. */
final class Exposition implements Samples, AutoCloseable {
    /** A source that goes beyond it has a label without bounds; the scrape fails and names the metric. */
    static final int MAX_SERIES = 20_000;

    private record Series(String name, List<String> labels) {}

    private static final class Latest {
        double value;
    }

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final JvmGcMetrics collections = new JvmGcMetrics();

    /** Also keeps the values alive: Micrometer holds them weakly. */
    private final Map<Series, Latest> series = new HashMap<>();

    Exposition() {
        registry.throwExceptionOnRegistrationFailure();
        collections.bindTo(registry);
        new JvmMemoryMetrics().bindTo(registry);
        new JvmThreadMetrics().bindTo(registry);
        new ProcessorMetrics().bindTo(registry);
        new FileDescriptorMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
    }

    @Override
    public void counter(String name, String help, long value, String... labels) {
        setCounter(name, help, (double) value, labels);
    }

    @Override
    public void seconds(String name, String help, long nanos, String... labels) {
        setCounter(name, help, nanos / 1e9, labels);
    }

    @Override
    public void gauge(String name, String help, long value, String... labels) {
        setGauge(name, help, (double) value, labels);
    }

    @Override
    public void unknownGauge(String name, String help, String... labels) {
        setGauge(name, help, Double.NaN, labels);
    }

    private void setCounter(String name, String help, double value, String... labels) {
        set(
                new Series(name, List.of(labels)),
                value,
                latest -> FunctionCounter.builder(name, latest, l -> l.value)
                        .description(help)
                        .tags(labels)
                        .register(registry));
    }

    private void setGauge(String name, String help, double value, String... labels) {
        set(
                new Series(name, List.of(labels)),
                value,
                latest -> Gauge.builder(name, latest, l -> l.value)
                        .description(help)
                        .tags(labels)
                        .register(registry));
    }

    private void set(Series key, double value, Consumer<Latest> register) {
        Latest latest = series.get(key);
        if (latest == null) {
            if (series.size() >= MAX_SERIES) {
                throw new IllegalStateException("More than " + MAX_SERIES + " series, reached by " + key.name());
            }
            latest = new Latest();
            register.accept(latest);
            series.put(key, latest);
        }
        latest.value = value;
    }

    String text() {
        return registry.scrape();
    }

    @Override
    public void close() {
        collections.close();
        registry.close();
    }
}
