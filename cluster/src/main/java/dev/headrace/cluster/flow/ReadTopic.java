package dev.headrace.cluster.flow;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.View;

/**
 * What a reader subscribed to. A rule that names either covers it, since a view's reader loads the source's disk.
 *
 * @param source the topic that stores its records, which is itself unless it is a view
 */
public record ReadTopic(String name, String source) {
    public static ReadTopic in(ClusterImage image, String name) {
        View view = image.views().find(name);
        return new ReadTopic(name, view == null ? name : image.sourceOf(view).name());
    }

    /** Such a rule comes before one that names the source. */
    public boolean isViewNamedBy(FlowRule rule) {
        return name.equals(rule.scope().topic()) && !name.equals(source);
    }
}
