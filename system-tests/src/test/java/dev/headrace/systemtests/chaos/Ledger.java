package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.load.Anomalies;
import dev.headrace.systemtests.load.Anomaly;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** The administrative changes that were acknowledged and that nothing later was to change. For one thread at a time. */
final class Ledger {
    private final Set<String> keptTopics = new LinkedHashSet<>();
    private final Set<String> deletedTopics = new LinkedHashSet<>();
    private final Map<String, Long> offsetsByGroup = new LinkedHashMap<>();

    void kept(String topic) {
        keptTopics.add(topic);
    }

    void deleted(String topic) {
        deletedTopics.add(topic);
    }

    void committed(String group, long offset) {
        offsetsByGroup.put(group, offset);
    }

    Set<String> groups() {
        return offsetsByGroup.keySet();
    }

    void checkTopics(String source, Set<String> topics, Anomalies anomalies) {
        keptTopics.stream()
                .filter(topic -> !topics.contains(topic))
                .forEach(topic -> anomalies.add(Anomaly.LOST, source + " lacks the topic " + topic));
        deletedTopics.stream()
                .filter(topics::contains)
                .forEach(topic -> anomalies.add(Anomaly.UNDELETED, source + " has the topic " + topic));
    }

    void checkOffsets(Map<String, Long> stored, Anomalies anomalies) {
        offsetsByGroup.forEach((group, offset) -> {
            if (!offset.equals(stored.get(group))) {
                anomalies.add(
                        Anomaly.COMMIT_WENT_BACK, group + " committed " + offset + " and has " + stored.get(group));
            }
        });
    }

    @Override
    public String toString() {
        return keptTopics.size() + " topics kept, " + deletedTopics.size() + " deleted, " + offsetsByGroup.size()
                + " single commits";
    }
}
