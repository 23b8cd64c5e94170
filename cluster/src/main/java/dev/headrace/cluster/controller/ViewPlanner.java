package dev.headrace.cluster.controller;

import static dev.headrace.cluster.settings.TopicSettings.VIEW_TAG_HEADER;
import static dev.headrace.cluster.settings.ViewSettings.SOURCE;
import static dev.headrace.cluster.settings.ViewSettings.TAGS;
import static dev.headrace.cluster.settings.ViewSettings.WHERE;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import dev.headrace.cluster.ViewFilter;
import dev.headrace.cluster.command.CreateTopics;
import dev.headrace.cluster.settings.Tags;
import dev.headrace.cluster.settings.ViewSettings;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/** Checks requests for views. */
record ViewPlanner(Supplier<Uuid> freshIds, Consumer<String> expressionCheck) {
    /** It blocks for as long as the check of an expression does. */
    View plan(TopicRequest request, ClusterImage image) {
        TopicNames.checkNotReserved(request.name());
        TopicNames.check(request.name());
        CreateTopics.checkNameIsFree(image, request.name()).require();
        Map<String, String> given = definition(request.settings());
        String sourceName = given.get(SOURCE.name());
        if (sourceName == null) {
            throw invalid("A view needs a source; name a topic in " + SOURCE.name());
        }
        Topic source = source(sourceName.strip(), image);
        checkLayout(request, source);
        return new View(freshIds.get(), request.name(), source.id(), filter(given, source, image), null);
    }

    /** The topic, or a {@link Refusal} if there is none that can have views. */
    static Topic source(String name, ClusterImage image) {
        View view = image.views().find(name);
        if (view != null) {
            throw invalid(Text.quote(name) + " is itself a view, and cannot be filtered again; use its source, "
                    + Text.quote(image.sourceOf(view).name()));
        }
        Topic source = image.topic(name);
        if (source == null) {
            throw new Refusal(
                    Errors.UNKNOWN_TOPIC_OR_PARTITION,
                    "There is no topic " + Text.quote(name) + " to be the view's source; create it first");
        }
        if (source.internal()) {
            throw invalid(name + " is an internal topic and cannot have views");
        }
        return source;
    }

    private static Map<String, String> definition(List<SettingEdit> settings) {
        var given = new HashMap<String, String>();
        for (SettingEdit edit : settings) {
            var setting = ViewSettings.CATALOGUE.require(edit.name());
            if (!ViewSettings.DEFINING.contains(setting) && !setting.equals(VIEW_TAG_HEADER)) {
                throw invalid("A view stores nothing and has its source's " + edit.name() + "; leave it out");
            }
            if (edit.value() == null) {
                throw invalid(edit.name() + " has no value; give one, or leave the setting out");
            }
            given.put(edit.name(), edit.value());
        }
        return given;
    }

    /** Some clients cannot leave these numbers out, so the source's own are accepted. */
    private static void checkLayout(TopicRequest request, Topic source) {
        int partitions = source.partitions().size();
        if (request.partitions() != TopicRequest.DEFAULT && request.partitions() != partitions) {
            throw new Refusal(
                    Errors.INVALID_PARTITIONS,
                    "A view has the partitions of its source; ask for " + partitions + ", or -1");
        }
        int factor = request.replicationFactor();
        if (factor != TopicRequest.DEFAULT && factor != source.replicationFactor()) {
            throw new Refusal(
                    Errors.INVALID_REPLICATION_FACTOR,
                    "A view has the replicas of its source; ask for " + source.replicationFactor() + ", or -1");
        }
        if (!request.assignments().isEmpty()) {
            throw new Refusal(
                    Errors.INVALID_REPLICA_ASSIGNMENT, "A view is wherever its source is; leave the assignment out");
        }
    }

    private ViewFilter filter(Map<String, String> given, Topic source, ClusterImage image) {
        String tags = given.get(TAGS.name());
        String where = given.get(WHERE.name());
        String header = given.get(VIEW_TAG_HEADER.name());
        if (tags != null && where == null) {
            List<String> each = Tags.split(tags);
            Tags.check(each);
            return new ViewFilter.Tags(
                    header == null ? image.settingsOf(source).get(VIEW_TAG_HEADER) : VIEW_TAG_HEADER.parse(header),
                    Set.copyOf(each));
        }
        if (tags != null || where == null) {
            throw invalid("A view needs one filter; give either " + TAGS.name() + " or " + WHERE.name());
        }
        if (header != null) {
            throw invalid(VIEW_TAG_HEADER.name() + " is for a view with tags; name the header in the expression");
        }
        expressionCheck.accept(where);
        return new ViewFilter.Where(where);
    }

    private static Refusal invalid(String why) {
        return new Refusal(Errors.INVALID_CONFIG, why);
    }
}
