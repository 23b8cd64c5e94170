package dev.headrace.coordinator.transaction;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The durable state of one partition's ids, each kind in the order of its last change. */
final class Ledger {
    /** An id counts against the limit once for each so many characters. */
    static final int CHARS_PER_UNIT = 256;

    private final Map<String, Transaction> unfinished = new LinkedHashMap<>();
    private final Map<String, Transaction> idle = new LinkedHashMap<>();
    private long units;

    static int unitsOf(String id) {
        return (id.length() + CHARS_PER_UNIT - 1) / CHARS_PER_UNIT;
    }

    @Nullable
    Transaction get(String id) {
        Transaction found = unfinished.get(id);
        return found == null ? idle.get(id) : found;
    }

    void set(String id, @Nullable Transaction state) {
        if (unfinished.remove(id) != null || idle.remove(id) != null) {
            units -= unitsOf(id);
        }
        if (state != null) {
            (state.phase().isUnfinished() ? unfinished : idle).put(id, state);
            units += unitsOf(id);
        }
    }

    long units() {
        return units;
    }

    /** Not to be changed. */
    Map<String, Transaction> unfinished() {
        return unfinished;
    }

    /** Not to be changed. */
    Map<String, Transaction> idle() {
        return idle;
    }

    /** A copy that any thread may read. */
    List<Map.Entry<String, Transaction>> snapshot() {
        var all = new ArrayList<Map.Entry<String, Transaction>>(unfinished.size() + idle.size());
        unfinished.forEach((id, state) -> all.add(Map.entry(id, state)));
        idle.forEach((id, state) -> all.add(Map.entry(id, state)));
        return all;
    }

    Census census(long nowMs) {
        int open = 0;
        long oldestAgeMs = 0;
        for (Transaction transaction : unfinished.values()) {
            open += transaction.phase() == Phase.OPEN ? 1 : 0;
            oldestAgeMs = Math.max(oldestAgeMs, nowMs - transaction.startedAtMs());
        }
        return new Census(unfinished.size() + idle.size(), open, unfinished.size() - open, oldestAgeMs);
    }
}
