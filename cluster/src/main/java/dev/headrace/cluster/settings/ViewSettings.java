package dev.headrace.cluster.settings;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import dev.headrace.cluster.ViewFilter;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A view as Kafka's topic configs define and describe it. */
public final class ViewSettings {
    public static final Setting<String> SOURCE =
            Setting.ofString("view.source", "", "The topic whose records the view shows.");
    public static final Setting<String> TAGS = Setting.ofString(
            "view.tags", "", "The view shows the records that have one of these tags, separated by commas.");
    public static final Setting<String> WHERE =
            Setting.ofString("view.where", "", "The view shows the records for which this CEL expression is true.");

    /** Any of them makes a new topic a view. */
    public static final List<Setting<?>> DEFINING = List.of(SOURCE, TAGS, WHERE);

    /** What a view is described by. */
    public static final Catalogue CATALOGUE = new Catalogue(
            "view setting",
            Stream.concat(DEFINING.stream(), TopicSettings.CATALOGUE.all().stream())
                    .toList());

    private ViewSettings() {}

    /** The view's definition, over the settings of its source. */
    public static Settings of(View view, ClusterImage image) {
        Topic source = image.sourceOf(view);
        var values = new TreeMap<>(source.overrides());
        values.put(SOURCE.name(), source.name());
        if (view.filter() instanceof ViewFilter.Tags tags) {
            values.put(TAGS.name(), String.join(",", tags.tags()));
            values.put(TopicSettings.VIEW_TAG_HEADER.name(), tags.header());
        } else {
            values.put(WHERE.name(), ((ViewFilter.Where) view.filter()).expression());
        }
        return image.settings().forTopic(values, source.replicationFactor());
    }
}
