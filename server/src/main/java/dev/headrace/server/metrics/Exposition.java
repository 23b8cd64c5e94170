package dev.headrace.server.metrics;

import dev.headrace.protocol.Durations;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The only class that touches Micrometer. Owned by the metrics thread. */
final class Exposition implements Samples, AutoCloseable {
    /** A source that goes beyond it has a label without bounds; the scrape fails and names the metric. */
    static final int MAX_SERIES = 20_000;

    private record Series(String name, List<String> labels) {}

    private static final class Latest {
        double value;
        boolean current;

        @Nullable
        Meter meter;
    }

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final JvmGcMetrics collections = new JvmGcMetrics();

    /** Also keeps the values alive: Micrometer holds them weakly. */
    private final Map<Series, Latest> series = new HashMap<>();

    private int reported;
    private Histograms histograms = new Histograms();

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
    public void histogram(String name, String help, Durations.Reading durations, String... labels) {
        histograms.add(name, help, durations, labels);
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

    private void set(Series key, double value, Function<Latest, Meter> register) {
        if (++reported > MAX_SERIES) {
            throw new IllegalStateException("More than " + MAX_SERIES + " series, reached by " + key.name());
        }
        Latest latest = series.get(key);
        if (latest == null) {
            latest = new Latest();
            latest.meter = register.apply(latest);
            series.put(key, latest);
        }
        latest.value = value;
        latest.current = true;
    }

    String scrape(List<MetricSource> sources) {
        reported = 0;
        histograms = new Histograms();
        try {
            sources.forEach(source -> source.report(this));
        } finally {
            dropUnreported();
        }
        return registry.scrape() + histograms.text();
    }

    private void dropUnreported() {
        for (Iterator<Latest> all = series.values().iterator(); all.hasNext(); ) {
            Latest latest = all.next();
            if (!latest.current) {
                registry.remove(Objects.requireNonNull(latest.meter));
                all.remove();
            }
            latest.current = false;
        }
    }

    @Override
    public void close() {
        collections.close();
        registry.close();
    }
}
