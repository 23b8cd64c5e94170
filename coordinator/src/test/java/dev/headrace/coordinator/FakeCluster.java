package dev.headrace.coordinator;

import dev.headrace.cluster.Topic;
import dev.headrace.cluster.flow.FlowRules;
import dev.headrace.cluster.flow.ReadTopic;
import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.group.GroupSettings;
import dev.headrace.protocol.PartitionId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.Uuid;

/** The topics "orders" and "payments", of four partitions each, and an offsets topic of one. */
final class FakeCluster implements ClusterView {
    static final int DELAY_MS = 100;
    static final long RETENTION_MS = 3_600_000;
    static final long SWEEP_MS = 600_000;

    final Map<String, KnownTopic> topics = new HashMap<>();
    private final Set<Uuid> deleted = new HashSet<>();
    private final Map<PartitionId, Set<String>> racks = new HashMap<>();
    final Set<PartitionId> unreadable = new HashSet<>();
    List<KnownNode> nodes = List.of(new KnownNode(1, "one", 9092, null));
    private int created;
    private long layoutVersion;
    FlowRules flowRules = FlowRules.NONE;
    int maxMembers = Integer.MAX_VALUE;
    GroupSettings.Assigned assigned =
            new GroupSettings.Assigned(Integer.MAX_VALUE, List.of("uniform", "range"), true, true);
    GroupRules rules = GroupRules.unrestricted(new GroupRules.Timing(45_000, 1_000, 0));

    FakeCluster() {
        create(Topic.OFFSETS, 1);
        create("orders", 4);
        create("payments", 4);
    }

    void create(String name, int partitions) {
        topics.put(name, new KnownTopic(new Uuid(1, ++created), name, partitions));
        layoutVersion++;
    }

    void grow(String name, int partitions) {
        topics.put(name, new KnownTopic(topic(name).id(), name, partitions));
        layoutVersion++;
    }

    void place(PartitionId partition, String rack) {
        racks.put(partition, Set.of(rack));
        layoutVersion++;
    }

    void delete(String name) {
        deleted.add(topics.remove(name).id());
        layoutVersion++;
    }

    @Override
    public GroupSettings settings() {
        return new GroupSettings(
                new GroupSettings.Membership(6_000, 100_000_000, DELAY_MS, maxMembers),
                new GroupSettings.Offsets(RETENTION_MS, SWEEP_MS, 4096),
                assigned);
    }

    @Override
    public GroupRules rulesOf(String groupId) {
        return rules;
    }

    @Override
    public ReadTopic readTopic(String name) {
        return new ReadTopic(name, name);
    }

    @Override
    public FlowRules flowRules() {
        return flowRules;
    }

    @Override
    public List<KnownTopic> topics() {
        return List.copyOf(new TreeMap<>(topics).values());
    }

    @Override
    public long layoutVersion() {
        return layoutVersion;
    }

    @Override
    public Set<String> racksOf(PartitionId partition) {
        return racks.getOrDefault(partition, Set.of());
    }

    @Override
    public boolean isReadable(PartitionId partition) {
        return topic(partition.topicId()) != null && !unreadable.contains(partition);
    }

    @Override
    public List<KnownNode> liveNodes(String listener) {
        return nodes;
    }

    @Override
    public KnownTopic topic(String name) {
        return topics.get(name);
    }

    @Override
    public KnownTopic topic(Uuid id) {
        return topics.values().stream()
                .filter(topic -> topic.id().equals(id))
                .findAny()
                .orElse(null);
    }

    @Override
    public boolean wasDeleted(Uuid id) {
        return deleted.contains(id);
    }
}
