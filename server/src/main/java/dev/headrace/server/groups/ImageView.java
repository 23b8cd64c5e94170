package dev.headrace.server.groups;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.GroupSettings;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The latest cluster image, as groups see it. One thread updates it and any may read it. */
final class ImageView implements ClusterView {
    private volatile ClusterImage image = ClusterImage.EMPTY;
    private volatile GroupSettings settings = parse(ClusterImage.EMPTY.settings());

    void update(ClusterImage next) {
        settings = parse(next.settings());
        image = next;
    }

    @Override
    public GroupSettings settings() {
        return settings;
    }

    @Override
    public @Nullable KnownTopic topic(String name) {
        return known(image.topic(name));
    }

    @Override
    public @Nullable KnownTopic topic(Uuid id) {
        return known(image.topic(id));
    }

    @Override
    public boolean wasDeleted(Uuid id) {
        return image.wasDeleted(id);
    }

    private static @Nullable KnownTopic known(@Nullable Topic topic) {
        return topic == null
                ? null
                : new KnownTopic(topic.id(), topic.name(), topic.partitions().size());
    }

    private static GroupSettings parse(Settings settings) {
        return new GroupSettings(
                new GroupSettings.Membership(
                        settings.get(ClusterSettings.GROUP_MIN_SESSION_TIMEOUT_MS),
                        settings.get(ClusterSettings.GROUP_MAX_SESSION_TIMEOUT_MS),
                        settings.get(ClusterSettings.GROUP_INITIAL_REBALANCE_DELAY_MS),
                        settings.get(ClusterSettings.GROUP_MAX_SIZE)),
                new GroupSettings.Offsets(
                        TimeUnit.MINUTES.toMillis(settings.get(ClusterSettings.OFFSETS_RETENTION_MINUTES)),
                        settings.get(ClusterSettings.OFFSETS_RETENTION_CHECK_INTERVAL_MS),
                        settings.get(ClusterSettings.OFFSET_METADATA_MAX_BYTES)));
    }
}
