package dev.headrace.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MetricsTest {
    @AutoClose
    private final Metrics metrics = new Metrics();

    @Test
    void eachScrapeReadsTheCurrentValues() {
        var count = new AtomicLong(3);
        metrics.add(samples -> {
            samples.counter("demo_calls_total", "Calls", count.get(), "api", "Fetch");
            samples.gauge("demo_free_bytes", "Free", 7);
        });

        assertThat(metrics.scrape().join())
                .contains("# TYPE demo_calls_total counter", "demo_calls_total{api=\"Fetch\"} 3.0")
                .contains("demo_free_bytes 7.0", "jvm_memory_used_bytes", "process_uptime_seconds");
        count.set(5);
        assertThat(metrics.scrape().join()).contains("demo_calls_total{api=\"Fetch\"} 5.0");
    }

    @Test
    void scrapesThatArriveDuringAnotherShareOneReading() {
        var readings = new AtomicLong();
        var begun = new CompletableFuture<Boolean>();
        var mayEnd = new CompletableFuture<Boolean>();
        metrics.add(samples -> {
            readings.incrementAndGet();
            begun.complete(true);
            mayEnd.join();
        });
        var first = metrics.scrape();
        begun.join();

        var later = IntStream.range(0, 50).mapToObj(i -> metrics.scrape()).toList();
        mayEnd.complete(true);

        first.join();
        later.forEach(CompletableFuture::join);
        assertThat(readings).hasValue(2);
    }

    @Test
    void aLabelWithoutBoundsFailsTheScrapeByName() {
        metrics.add(samples -> IntStream.rangeClosed(0, Exposition.MAX_SERIES)
                .forEach(i -> samples.gauge("demo_wild", "Wild", 1, "id", Integer.toString(i))));

        assertThatThrownBy(() -> metrics.scrape().join()).hasMessageContaining("demo_wild");
    }
}
