package dev.headrace.systemtests.load;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Counts anomalies and keeps the first few of each kind. Any thread may call it. */
public final class Anomalies {
    private static final int MAX_EXAMPLES = 12;

    /** Takes the anomalies of one subject. */
    interface Sink {
        void add(Anomaly kind, String detail);
    }

    private final Map<Anomaly, Long> counts = new EnumMap<>(Anomaly.class);
    private final List<String> examples = new ArrayList<>();

    public synchronized void add(Anomaly kind, String detail) {
        if (counts.merge(kind, 1L, Long::sum) <= MAX_EXAMPLES) {
            examples.add(kind + ": " + detail);
        }
    }

    public synchronized Set<Anomaly> kinds() {
        return Set.copyOf(counts.keySet());
    }

    public synchronized void requireNone() {
        if (!counts.isEmpty()) {
            throw new AssertionError("Anomalies " + counts + "\n" + String.join("\n", examples));
        }
    }
}
