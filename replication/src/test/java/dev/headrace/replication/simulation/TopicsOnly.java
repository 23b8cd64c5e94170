package dev.headrace.replication.simulation;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.flow.FlowRules;
import dev.headrace.cluster.flow.ReadTopic;
import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.group.GroupSettings;
import dev.headrace.protocol.PartitionId;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.common.Uuid;

/** As much of the cluster as groups without members need to see. */
record TopicsOnly(Supplier<ClusterImage> images) implements ClusterView {
    private static final long DAY_MS = 86_400_000;
    private static final GroupSettings SETTINGS = new GroupSettings(
            new GroupSettings.Membership(1, 1, 0, 1),
            new GroupSettings.Offsets(DAY_MS, DAY_MS, 100),
            new GroupSettings.Assigned(1, List.of(), false, false));

    @Override
    public GroupSettings settings() {
        return SETTINGS;
    }

    @Override
    public GroupRules rulesOf(String groupId) {
        return GroupRules.unrestricted(new GroupRules.Timing(1, 1, 1));
    }

    @Override
    public KnownTopic topic(String name) {
        return known(images.get().topic(name));
    }

    @Override
    public KnownTopic topic(Uuid id) {
        return known(images.get().topic(id));
    }

    @Override
    public boolean wasDeleted(Uuid id) {
        return images.get().wasDeleted(id);
    }

    private static KnownTopic known(Topic topic) {
        return topic == null
                ? null
                : new KnownTopic(topic.id(), topic.name(), topic.partitions().size());
    }

    @Override
    public List<KnownTopic> topics() {
        throw new UnsupportedOperationException();
    }

    @Override
    public ReadTopic readTopic(String name) {
        return ReadTopic.in(images.get(), name);
    }

    @Override
    public FlowRules flowRules() {
        throw new UnsupportedOperationException();
    }

    @Override
    public long layoutVersion() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Set<String> racksOf(PartitionId partition) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isReadable(PartitionId partition) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<KnownNode> liveNodes(String listener) {
        throw new UnsupportedOperationException();
    }
}
