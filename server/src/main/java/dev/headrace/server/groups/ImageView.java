package dev.headrace.server.groups;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.cluster.flow.FlowRules;
import dev.headrace.cluster.flow.ReadTopic;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.cluster.settings.ConsumerGroupSettings;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.cluster.settings.TopicSettings;
import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.group.GroupSettings;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.PartitionId;
import io.netty.util.NetUtil;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The latest cluster image, as groups see it. One thread updates it and any may read it. */
final class ImageView implements ClusterView {
    private volatile ClusterImage image = ClusterImage.EMPTY;
    private volatile GroupSettings settings = parse(ClusterImage.EMPTY.settings());
    private volatile Rules rules = Rules.of(ClusterImage.EMPTY);
    private volatile long layoutVersion;
    private long layoutChanges;

    void update(ClusterImage next) {
        boolean movedLayout = changesLayout(image, next);
        settings = parse(next.settings());
        if (!next.groups().equals(image.groups()) || !next.settings().equals(image.settings())) {
            rules = Rules.of(next);
        }
        image = next;
        // Last, so that whoever reads the version and then the topics sees none older than the version.
        if (movedLayout) {
            layoutVersion = ++layoutChanges;
        }
    }

    @Override
    public GroupRules rulesOf(String groupId) {
        Rules current = rules;
        return current.byGroup().getOrDefault(groupId, current.standard());
    }

    @Override
    public Rights rightsOf(ClientIdentity client) {
        String host = client.host();
        byte[] address = NetUtil.createByteArrayFromIpAddressString(host.substring(host.indexOf('/') + 1));
        return Rights.of(image, client.principal(), address == null ? new byte[0] : address);
    }

    @Override
    public ReadTopic readTopic(String name) {
        return ReadTopic.in(image, name);
    }

    @Override
    public FlowRules flowRules() {
        return image.flowRules();
    }

    @Override
    public List<KnownTopic> topics() {
        ClusterImage current = image;
        // A pattern must not bring a group the records of a topic again, through the view of another group.
        return current.topicsAndViews().stream()
                .filter(topic -> !topic.internal() || current.views().find(topic.id()) == null)
                .map(ImageView::describe)
                .toList();
    }

    @Override
    public long layoutVersion() {
        return layoutVersion;
    }

    @Override
    public Set<String> racksOf(PartitionId id) {
        ClusterImage current = image;
        PartitionState partition = current.partition(current.storedIn(id));
        return partition == null ? Set.of() : racksOf(partition, current);
    }

    @Override
    public boolean isReadable(PartitionId id) {
        ClusterImage current = image;
        Topic topic = current.topicOrView(id.topicId());
        PartitionState partition = current.partition(current.storedIn(id));
        return topic != null
                && partition != null
                && partition.leader() != PartitionState.NO_LEADER
                && current.settingsOf(topic).get(TopicSettings.ACCEPT_READS);
    }

    @Override
    public List<KnownNode> liveNodes(String listener) {
        var nodes = new ArrayList<KnownNode>();
        for (ClusterNode node : image.nodes()) {
            Endpoint endpoint = node.clientEndpoint(listener);
            if (endpoint != null && !node.isDead()) {
                nodes.add(new KnownNode(node.id(), endpoint.host(), endpoint.port(), node.rack()));
            }
        }
        nodes.sort(Comparator.comparingInt(KnownNode::id));
        return nodes;
    }

    @Override
    public GroupSettings settings() {
        return settings;
    }

    @Override
    public @Nullable KnownTopic topic(String name) {
        return known(image.topicOrView(name));
    }

    @Override
    public @Nullable KnownTopic topic(Uuid id) {
        return known(image.topicOrView(id));
    }

    @Override
    public boolean wasDeleted(Uuid id) {
        return image.wasDeleted(id);
    }

    private static @Nullable KnownTopic known(@Nullable Topic topic) {
        return topic == null ? null : describe(topic);
    }

    private static KnownTopic describe(Topic topic) {
        return new KnownTopic(topic.id(), topic.name(), topic.partitions().size());
    }

    private static boolean changesLayout(ClusterImage before, ClusterImage after) {
        if (!after.views().equals(before.views())
                || !after.acls().equals(before.acls())
                || after.logins().required() != before.logins().required()
                || !after.settings()
                        .get(ClusterSettings.SUPER_USERS)
                        .equals(before.settings().get(ClusterSettings.SUPER_USERS))) {
            return true;
        }
        for (ClusterNode node : after.nodes()) {
            ClusterNode earlier = before.node(node.id());
            if (earlier != null && !Objects.equals(earlier.rack(), node.rack())) {
                return true;
            }
        }
        return after.topicChangesSince(before).stream()
                .anyMatch(change -> !racksOf(change.before(), before).equals(racksOf(change.after(), after)));
    }

    private static List<Set<String>> racksOf(@Nullable Topic topic, ClusterImage image) {
        return topic == null
                ? List.of()
                : topic.partitions().stream()
                        .map(partition -> racksOf(partition, image))
                        .toList();
    }

    private static Set<String> racksOf(PartitionState partition, ClusterImage image) {
        var racks = new HashSet<String>();
        for (int nodeId : partition.intendedReplicas()) {
            ClusterNode node = image.node(nodeId);
            if (node != null && node.rack() != null) {
                racks.add(node.rack());
            }
        }
        return racks;
    }

    private static GroupSettings parse(Settings settings) {
        String policy = settings.get(ConsumerGroupSettings.MIGRATION_POLICY);
        return new GroupSettings(
                new GroupSettings.Membership(
                        settings.get(ClusterSettings.GROUP_MIN_SESSION_TIMEOUT_MS),
                        settings.get(ClusterSettings.GROUP_MAX_SESSION_TIMEOUT_MS),
                        settings.get(ClusterSettings.GROUP_INITIAL_REBALANCE_DELAY_MS),
                        settings.get(ClusterSettings.GROUP_MAX_SIZE)),
                new GroupSettings.Offsets(
                        TimeUnit.MINUTES.toMillis(settings.get(ClusterSettings.OFFSETS_RETENTION_MINUTES)),
                        settings.get(ClusterSettings.OFFSETS_RETENTION_CHECK_INTERVAL_MS),
                        settings.get(ClusterSettings.OFFSET_METADATA_MAX_BYTES)),
                new GroupSettings.Assigned(
                        settings.get(ConsumerGroupSettings.MAX_SIZE),
                        settings.get(ConsumerGroupSettings.ASSIGNORS),
                        policy.equals("bidirectional") || policy.equals("upgrade"),
                        policy.equals("bidirectional") || policy.equals("downgrade")));
    }
}
