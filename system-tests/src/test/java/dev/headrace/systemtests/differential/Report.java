package dev.headrace.systemtests.differential;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Results as text for the person who has to act on them. */
final class Report {
    private static final int MAX_LINES = 60;

    private Report() {}

    /** A line for each field, with the versions at which it differs in the same way. */
    static List<String> of(List<Difference> differences) {
        Map<String, TreeSet<Integer>> versions = new LinkedHashMap<>();
        for (Difference d : differences) {
            String line = "%s | %s %s | Kafka %s | Headrace %s"
                    .formatted(d.step(), d.api(), d.path(), d.kafka(), d.headrace());
            versions.computeIfAbsent(withoutPrefixes(line), unused -> new TreeSet<>())
                    .add(d.version());
        }
        var lines = new ArrayList<String>();
        versions.forEach((line, at) -> lines.add(line + " | versions " + at));
        return lines;
    }

    static String abridged(List<String> lines) {
        String shown = String.join("\n", lines.subList(0, Math.min(lines.size(), MAX_LINES)));
        return lines.size() <= MAX_LINES ? shown : shown + "\nand " + (lines.size() - MAX_LINES) + " more";
    }

    /** Saves both brokers' replies as they came, messages included, in a file for each scenario. */
    static void save(Path directory, String scenario, List<Comparison.Result> runs) throws IOException {
        var lines = new ArrayList<String>();
        for (Comparison.Result run : runs) {
            run.kafka().steps().forEach((label, step) -> {
                Transcript.Step ours = run.headrace().steps().get(label);
                lines.add("v" + run.comparison().version() + " " + label);
                lines.add(withoutPrefixes("  Kafka    " + step.reply().json()));
                lines.add(withoutPrefixes("  Headrace "
                        + (ours == null ? "not reached" : ours.reply().json())));
            });
        }
        Files.write(Files.createDirectories(directory).resolve(scenario + ".txt"), lines);
    }

    private static String withoutPrefixes(String line) {
        return line.replaceAll("case-\\w+-\\w+-v\\d+-", "");
    }
}
