package dev.headrace.cluster.settings;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The values in force for a topic, a group, the cluster or a node. Immutable. Each read parses, so a hot path keeps its own. */
public final class Settings {
    /** Where a value was given. */
    public enum Source {
        TOPIC,
        GROUP,
        CLUSTER,
        NODE,
        DEFAULT
    }

    /** A value as it was given, under the name that it was given by. */
    public record Origin(String name, String text, Source source) {}

    private final Map<String, String> given;
    private final Source source;
    private final @Nullable Settings clusterWide;
    private final int replicationFactor;

    private Settings(Map<String, String> given, Source source, @Nullable Settings clusterWide, int replicationFactor) {
        this.given = given;
        this.source = source;
        this.clusterWide = clusterWide;
        this.replicationFactor = replicationFactor;
    }

    /** Cluster-wide values that {@link Catalogue#normalize} has checked. */
    public static Settings ofCluster(Map<String, String> values) {
        return new Settings(Collections.unmodifiableMap(new TreeMap<>(values)), Source.CLUSTER, null, 1);
    }

    /** A node's own values, which {@link Catalogue#normalize} has checked. */
    public static Settings ofNode(Map<String, String> values) {
        return new Settings(Collections.unmodifiableMap(new TreeMap<>(values)), Source.NODE, null, 1);
    }

    /** The settings of a topic with these overrides, which must not change, under these cluster-wide ones. */
    public Settings forTopic(Map<String, String> overrides, int topicReplicationFactor) {
        return new Settings(overrides, Source.TOPIC, this, topicReplicationFactor);
    }

    /** The same for a group. */
    public Settings forGroup(Map<String, String> overrides) {
        return new Settings(overrides, Source.GROUP, this, 1);
    }

    /** The values that were given at this level, by name. */
    public Map<String, String> given() {
        return given;
    }

    public <T> T get(Setting<T> setting) {
        String text = lookUp(setting);
        return setting.readStored(text == null ? defaultText(setting) : text);
    }

    /** The value in force, as text. */
    public <T> String text(Setting<T> setting) {
        return setting.format(get(setting));
    }

    public Source source(Setting<?> setting) {
        return origins(setting).get(0).source();
    }

    /** Every value that bears on the setting: the one in force first, the built-in default last. */
    public List<Origin> origins(Setting<?> setting) {
        List<Origin> origins = new ArrayList<>();
        collectGiven(setting, origins);
        Setting<?> widest = clusterWide != null ? TopicSettings.clusterDefaultOf(setting) : null;
        origins.add(new Origin((widest == null ? setting : widest).name(), defaultText(setting), Source.DEFAULT));
        return origins;
    }

    private void collectGiven(Setting<?> setting, List<Origin> origins) {
        String text = given.get(setting.name());
        if (text != null) {
            origins.add(new Origin(setting.name(), text, source));
        }
        for (Setting.Fallback fallback : setting.fallbacks()) {
            wider().collectGiven(fallback.setting(), origins);
        }
    }

    private @Nullable String lookUp(Setting<?> setting) {
        String text = given.get(setting.name());
        if (text != null) {
            return text;
        }
        for (Setting.Fallback fallback : setting.fallbacks()) {
            String inherited = wider().lookUp(fallback.setting());
            if (inherited != null) {
                return fallback.factor() == 1 ? inherited : scaled(inherited, fallback.factor());
            }
        }
        return null;
    }

    /** No limit is -1 in every unit. */
    private static String scaled(String number, long factor) {
        return Long.toString(Math.max(-1, Long.parseLong(number) * factor));
    }

    private Settings wider() {
        return clusterWide == null ? this : clusterWide;
    }

    private String defaultText(Setting<?> setting) {
        return setting.equals(TopicSettings.MIN_INSYNC_REPLICAS)
                ? Integer.toString((replicationFactor + 1) / 2)
                : setting.defaultText();
    }
}
