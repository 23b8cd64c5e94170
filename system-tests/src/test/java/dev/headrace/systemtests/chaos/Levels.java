package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.harness.Footprint;
import dev.headrace.systemtests.load.Anomalies;
import dev.headrace.systemtests.load.Anomaly;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.ToLongFunction;

/**
 * Judges whether processes that have lived through many rounds hold as much as before. It goes by their sum, since the
 * controller, leaderships and connections pass from one to another. The first third of the samples is for pools and
 * caches to fill. The median of the last third is compared with that of the second, so that neither one busy moment
 * nor one quiet one decides.
 */
final class Levels {
    /** Three for each third. */
    static final int MIN_SAMPLES = 9;

    /** @param allowance for each process: what differs from one moment to the next, as pools grow by a step */
    private record Measure(String name, ToLongFunction<Footprint> figure, long allowance) {}

    private static final List<Measure> MEASURES = List.of(
            new Measure("heap KiB", Footprint::heapKib, 4 << 10),
            new Measure("direct KiB", Footprint::directKib, 4 << 10),
            new Measure("threads", Footprint::threads, 4),
            new Measure("open files", Footprint::openFiles, 15));

    private final List<Map<String, Footprint>> samples = new ArrayList<>();

    /** Takes the footprint of each process, by its name. */
    void add(Map<String, Footprint> sample) {
        if (!samples.isEmpty() && !samples.get(0).keySet().equals(sample.keySet())) {
            throw new IllegalStateException(
                    "A restart would hide a leak: " + samples.get(0).keySet() + " became " + sample.keySet());
        }
        samples.add(Map.copyOf(sample));
    }

    /** Returns the median of each third, in a line for each process and one for their sum. */
    List<String> check(Anomalies anomalies) {
        if (samples.size() < MIN_SAMPLES) {
            throw new IllegalStateException("There are only " + samples.size() + " samples");
        }
        List<String> all = List.copyOf(new TreeSet<>(samples.get(0).keySet()));
        for (Measure measure : MEASURES) {
            if (median(measure, all, 2) - median(measure, all, 1) > measure.allowance() * all.size()) {
                anomalies.add(Anomaly.LEAK, thirds(measure, all));
            }
        }
        List<String> lines = new ArrayList<>();
        all.forEach(process -> lines.add(process + ": " + figures(List.of(process))));
        lines.add("All nodes, by thirds of " + samples.size() + " samples: " + figures(all));
        return lines;
    }

    private String figures(List<String> processes) {
        return String.join(
                "; ",
                MEASURES.stream().map(measure -> thirds(measure, processes)).toList());
    }

    private String thirds(Measure measure, List<String> processes) {
        return measure.name() + " " + median(measure, processes, 0) + ", " + median(measure, processes, 1) + ", "
                + median(measure, processes, 2);
    }

    private long median(Measure measure, List<String> processes, int third) {
        long[] sorted = samples.subList(samples.size() * third / 3, samples.size() * (third + 1) / 3).stream()
                .mapToLong(sample -> processes.stream()
                        .map(sample::get)
                        .mapToLong(measure.figure())
                        .sum())
                .sorted()
                .toArray();
        return sorted[sorted.length / 2];
    }
}
