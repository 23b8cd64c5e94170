package dev.headrace.server.report;

import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.Setting;
import dev.headrace.cluster.settings.Settings;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The cluster-wide settings and those of the node that answered, by name. */
public record SettingList(int answeredBy, List<Entry> settings) {
    /**
     * The value in force.
     *
     * @param scope cluster or node
     * @param source cluster, node or default
     * @param givenAs the name that it was given under, which differs when that is the same setting in another unit
     */
    public record Entry(String name, String value, String scope, String source, String givenAs, String description) {}

    static SettingList of(int nodeId, Settings cluster, Catalogue nodeCatalogue, Settings node) {
        return new SettingList(
                nodeId,
                Stream.concat(
                                ClusterSettings.CATALOGUE.all().stream().map(each -> entry(each, cluster, "cluster")),
                                nodeCatalogue.all().stream().map(each -> entry(each, node, "node")))
                        .sorted(Comparator.comparing(Entry::name))
                        .toList());
    }

    private static Entry entry(Setting<?> setting, Settings values, String scope) {
        Settings.Origin origin = values.origins(setting).get(0);
        String source = origin.source().name().toLowerCase(Locale.ROOT);
        return new Entry(setting.name(), values.text(setting), scope, source, origin.name(), setting.doc());
    }
}
