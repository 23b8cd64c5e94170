package dev.headrace.systemtests.differential;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** The replies that one broker gave in one run of a scenario, by label. */
final class Transcript {
    static final String ABSENT = "<absent>";

    record Step(ApiKeys api, int version, Reply reply) {}

    private final Normaliser normaliser;
    private final Map<String, Step> steps = new LinkedHashMap<>();

    Transcript(Normaliser normaliser) {
        this.normaliser = normaliser;
    }

    Normaliser normaliser() {
        return normaliser;
    }

    Reply add(String label, ApiKeys api, int version, Reply reply) {
        if (steps.putIfAbsent(label, new Step(api, version, reply)) != null) {
            throw new IllegalArgumentException("Two steps are labelled " + label);
        }
        return reply;
    }

    Map<String, Step> steps() {
        return steps;
    }

    SortedMap<String, String> fields(String label) {
        Step step = steps.get(label);
        // Only this API promises an order: its cursor depends on it.
        return normaliser.flatten(step.reply(), step.api() == ApiKeys.DESCRIBE_TOPIC_PARTITIONS);
    }

    /** Every field in which Headrace's transcript departs from this one, which is Kafka's. */
    List<Difference> differences(String scenario, Transcript headrace) {
        var differences = new ArrayList<Difference>();
        steps.forEach((label, step) -> {
            // A scenario that stopped early fails for that reason; its missing steps would only hide it.
            if (!headrace.steps.containsKey(label)) {
                return;
            }
            var expected = fields(label);
            var actual = headrace.fields(label);
            for (String path : paths(expected, actual)) {
                String kafka = expected.getOrDefault(path, ABSENT);
                String ours = actual.getOrDefault(path, ABSENT);
                if (!kafka.equals(ours) && !explainsAnError(path, kafka, actual)) {
                    differences.add(
                            new Difference(scenario + ": " + label, step.api(), step.version(), path, kafka, ours));
                }
            }
        });
        return differences;
    }

    private static Set<String> paths(Map<String, String> expected, Map<String, String> actual) {
        var paths = new TreeSet<>(expected.keySet());
        paths.addAll(actual.keySet());
        return paths;
    }

    /** Headrace may explain an error that Kafka leaves bare. */
    private static boolean explainsAnError(String path, String kafka, Map<String, String> actual) {
        String code = actual.get(path.replaceFirst("errorMessage$", "errorCode"));
        return path.endsWith("errorMessage")
                && kafka.equals(Normaliser.NO_TEXT)
                && code != null
                && !code.equals(Errors.NONE.name());
    }
}
