package dev.headrace.server.api.records;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** A topic as a request names it: by name or, in later versions, by id. The reply names it the same way. */
record TopicRef(String name, Uuid id, boolean byId) {
    private static final int MAX_NAME_LENGTH = 249;

    static TopicRef named(String name) {
        return new TopicRef(name, Uuid.ZERO_UUID, false);
    }

    static TopicRef withId(Uuid id) {
        return new TopicRef("", id, true);
    }

    /** A name that no topic can have may be a hundred times as long as any real one, and is never remembered. */
    boolean couldExist() {
        return byId || name.length() <= MAX_NAME_LENGTH;
    }

    @Nullable
    Topic in(ClusterImage image) {
        return byId ? image.topicOrView(id) : image.topicOrView(name);
    }

    @Nullable
    View viewIn(ClusterImage image) {
        return byId ? image.views().find(id) : image.views().find(name);
    }
}
