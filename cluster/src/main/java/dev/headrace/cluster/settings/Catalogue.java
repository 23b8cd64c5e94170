package dev.headrace.cluster.settings;

import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.Collection;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** The settings of one scope, by name. */
public final class Catalogue {
    /** Longer than any setting's name; it bounds the work of looking for a near miss. */
    private static final int MAX_NAME_LENGTH = 100;

    private final String kind;
    private final SortedMap<String, Setting<?>> byName = new TreeMap<>();

    /** Makes a catalogue whose messages call its settings by this kind, such as "topic setting". */
    public Catalogue(String kind, Collection<? extends Setting<?>> settings) {
        this.kind = kind;
        for (Setting<?> setting : settings) {
            if (byName.put(setting.name(), setting) != null) {
                throw new IllegalArgumentException("Two settings are named " + setting.name());
            }
        }
    }

    /** In the order of their names. */
    public Collection<Setting<?>> all() {
        return Collections.unmodifiableCollection(byName.values());
    }

    public @Nullable Setting<?> find(String name) {
        return byName.get(name);
    }

    /** The setting, or a {@link Refusal} that suggests the nearest name. */
    public Setting<?> require(String name) {
        Setting<?> setting = byName.get(name);
        if (setting != null) {
            return setting;
        }
        String nearest = nearestTo(name);
        throw new Refusal(
                Errors.INVALID_CONFIG,
                "Unknown " + kind + " " + Text.quote(name)
                        + (nearest == null ? "; docs/settings.md lists them all" : "; did you mean " + nearest + "?"));
    }

    /** The values as they are stored, or a {@link Refusal} for the first unknown name or invalid value. */
    public SortedMap<String, String> normalize(Map<String, String> values) {
        SortedMap<String, String> normalized = new TreeMap<>();
        values.forEach((name, text) -> normalized.put(name, require(name).normalize(text)));
        return normalized;
    }

    private @Nullable String nearestTo(String name) {
        if (name.length() > MAX_NAME_LENGTH) {
            return null;
        }
        String wanted = name.toLowerCase(Locale.ROOT).replace('_', '.').replace('-', '.');
        String nearest = null;
        int least = Math.max(2, wanted.length() / 3) + 1;
        for (String candidate : byName.keySet()) {
            // Topic and cluster-wide names mostly differ by this prefix, and are often mistaken for each other.
            boolean otherScope = candidate.equals("log." + wanted) || wanted.equals("log." + candidate);
            int distance = otherScope ? 0 : editDistance(wanted, candidate);
            if (distance < least) {
                least = distance;
                nearest = candidate;
            }
        }
        return nearest;
    }

    private static int editDistance(String from, String to) {
        int[] row = new int[to.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j < row.length; j++) {
                int replace = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
