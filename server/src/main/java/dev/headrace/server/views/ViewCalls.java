package dev.headrace.server.views;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import dev.headrace.cluster.ViewFilter;
import dev.headrace.cluster.controller.SettingEdit;
import dev.headrace.cluster.controller.TopicRequest;
import dev.headrace.cluster.settings.Tags;
import dev.headrace.cluster.settings.TopicSettings;
import dev.headrace.cluster.settings.ViewSettings;
import dev.headrace.server.http.Problem;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bodies and replies of the calls about views, as JSON has them. */
public final class ViewCalls {
    /** A new view. With {@code cluster}, a cluster of another name refuses the call. */
    public record Create(
            String name,
            String source,
            @Nullable List<String> tags,
            @Nullable String tagHeader,
            @Nullable String where,
            boolean dryRun,
            @Nullable String cluster) {
        public Create {
            if ((tags == null) == (where == null)) {
                throw Problem.badRequest("Give either the field 'tags' or the field 'where'.");
            }
        }

        TopicRequest asTopic() {
            var settings = new ArrayList<>(List.of(SettingEdit.set(ViewSettings.SOURCE.name(), source)));
            if (tags != null) {
                // Before they are joined, which would make two tags of one with a comma.
                Tags.check(tags);
                settings.add(SettingEdit.set(ViewSettings.TAGS.name(), String.join(",", tags)));
            }
            if (tagHeader != null) {
                settings.add(SettingEdit.set(TopicSettings.VIEW_TAG_HEADER.name(), tagHeader));
            }
            if (where != null) {
                settings.add(SettingEdit.set(ViewSettings.WHERE.name(), where));
            }
            return new TopicRequest(name, TopicRequest.DEFAULT, TopicRequest.DEFAULT, List.of(), settings);
        }
    }

    /** One view. It has either tags and their header or an expression, and a group only if it lasts as long as that. */
    public record Described(
            String name,
            String id,
            String source,
            int partitions,
            @Nullable List<String> tags,
            @Nullable String tagHeader,
            @Nullable String where,
            @Nullable String group) {
        static Described of(View view, ClusterImage image) {
            Topic source = image.sourceOf(view);
            ViewFilter.Tags tagged = view.filter() instanceof ViewFilter.Tags tags ? tags : null;
            return new Described(
                    view.name(),
                    view.id().toString(),
                    source.name(),
                    source.partitions().size(),
                    tagged == null ? null : List.copyOf(tagged.tags()),
                    tagged == null ? null : tagged.header(),
                    view.filter() instanceof ViewFilter.Where where ? where.expression() : null,
                    view.groupId());
        }
    }

    /** In the order of their names. */
    public record Listing(List<Described> views) {}

    /** The outcome of a creation or a deletion. */
    public record Changed(Described view, boolean dryRun) {}

    private ViewCalls() {}
}
