package dev.headrace.server.metrics;

import dev.headrace.protocol.Durations;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The histograms of one scrape, as text. Micrometer has no meter for one that was counted elsewhere. */
final class Histograms {
    private final Map<String, StringBuilder> byName = new TreeMap<>();

    /** The labels' values are the code's own words, which need no escaping. */
    void add(String name, String help, Durations.Reading reading, String... labels) {
        StringBuilder text = byName.computeIfAbsent(
                name, first -> new StringBuilder("# HELP " + name + " " + help + "\n# TYPE " + name + " histogram\n"));
        List<String> own = IntStream.range(0, labels.length / 2)
                .mapToObj(i -> label(labels[2 * i], labels[2 * i + 1]))
                .toList();
        for (Durations.Step step : reading.steps()) {
            text.append(line(name + "_bucket", with(own, label("le", seconds(step.atMostNanos()))), step.count()));
        }
        text.append(line(name + "_bucket", with(own, label("le", "+Inf")), reading.count()))
                .append(line(name + "_count", own, reading.count()))
                .append(line(name + "_sum", own, seconds(reading.totalNanos())));
    }

    String text() {
        return String.join("", byName.values());
    }

    private static String line(String name, List<String> labels, Object value) {
        return name + (labels.isEmpty() ? "" : "{" + String.join(",", labels) + "}") + " " + value + "\n";
    }

    private static List<String> with(List<String> labels, String last) {
        return Stream.concat(labels.stream(), Stream.of(last)).toList();
    }

    private static String label(String name, String value) {
        return name + "=\"" + value + "\"";
    }

    private static String seconds(long nanos) {
        return BigDecimal.valueOf(nanos, 9).stripTrailingZeros().toPlainString();
    }
}
