package dev.headrace.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.protocol.Durations;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class HistogramsTest {
    @Test
    void stepsIncludeTheirBoundAndThoseBeforeThem() {
        var durations = new Durations();
        LongStream.of(250_000, 250_001, 60_000_000_000L).forEach(durations::add);
        var histograms = new Histograms();

        histograms.add("wait_seconds", "Waits", durations.read(), "api", "Produce");
        histograms.add("other_seconds", "Others", new Durations().read());
        histograms.add("wait_seconds", "Waits", new Durations().read(), "api", "Fetch");

        assertThat(histograms.text().lines())
                .containsOnlyOnce("# TYPE wait_seconds histogram")
                .containsSubsequence(
                        "other_seconds_count 0",
                        "wait_seconds_bucket{api=\"Produce\",le=\"0.00025\"} 1",
                        "wait_seconds_bucket{api=\"Produce\",le=\"0.0005\"} 2",
                        "wait_seconds_bucket{api=\"Produce\",le=\"10\"} 2",
                        "wait_seconds_bucket{api=\"Produce\",le=\"+Inf\"} 3",
                        "wait_seconds_count{api=\"Produce\"} 3",
                        "wait_seconds_sum{api=\"Produce\"} 60.000500001",
                        "wait_seconds_count{api=\"Fetch\"} 0");
    }
}
