package dev.headrace.cluster;

import dev.headrace.cluster.flow.FlowRules;
import dev.headrace.cluster.login.Logins;
import dev.headrace.cluster.quota.Quotas;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.protocol.PartitionId;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * All the metadata at one point of the Raft log. It is immutable, so any thread may read it. Successive images share
 * whatever did not change: a topic or partition that is the same object is unchanged.
 */
public final class ClusterImage {
    /** How many of the latest topic deletions {@link #wasDeleted} knows of. */
    public static final int DELETIONS_REMEMBERED = 20_000;

    /** Before the cluster is formed. */
    public static final ClusterImage EMPTY = unpopulated("", "", 0);

    private record Identity(String clusterId, String clusterName, int formatLevel) {}

    /** How operators steer and restrict clients. */
    private record Controls(
            GroupControlTable groups, FlowRules flowRules, Quotas quotas, Logins logins, AclTable acls) {}

    private final Identity identity;
    private final NodeTable nodes;
    private final TopicTable topics;
    private final Settings settings;
    private final long nextProducerId;
    private final AuditLog audit;
    private final Controls controls;

    private ClusterImage(
            Identity identity,
            NodeTable nodes,
            TopicTable topics,
            Settings settings,
            long nextProducerId,
            AuditLog audit,
            Controls controls) {
        this.identity = identity;
        this.nodes = nodes;
        this.topics = topics;
        this.settings = settings;
        this.nextProducerId = nextProducerId;
        this.audit = audit;
        this.controls = controls;
    }

    /** A cluster with no nodes, topics or settings yet. */
    public static ClusterImage unpopulated(String clusterId, String clusterName, int formatLevel) {
        var identity = new Identity(clusterId, clusterName, formatLevel);
        return new ClusterImage(
                identity,
                NodeTable.EMPTY,
                TopicTable.EMPTY,
                Settings.ofCluster(Map.of()),
                0,
                AuditLog.EMPTY,
                new Controls(GroupControlTable.EMPTY, FlowRules.NONE, Quotas.NONE, Logins.NONE, AclTable.EMPTY));
    }

    public boolean isFormed() {
        return identity.formatLevel() > 0;
    }

    public String clusterId() {
        return identity.clusterId();
    }

    public String clusterName() {
        return identity.clusterName();
    }

    /** The level in use; see {@link FormatLevels}. */
    public int formatLevel() {
        return identity.formatLevel();
    }

    /** In the order of their ids. */
    public Collection<ClusterNode> nodes() {
        return nodes.members().values();
    }

    public @Nullable ClusterNode node(int id) {
        return nodes.members().get(id);
    }

    /** Whether there is such a node, and it is neither stopping nor dead. */
    public boolean isAlive(int nodeId) {
        ClusterNode node = node(nodeId);
        return node != null && node.isAlive();
    }

    public Standing standing(int nodeId) {
        Standing standing = nodes.standings().get(nodeId);
        return standing == null ? Standing.ORDINARY : standing;
    }

    /** Whether the node is alive, and meant to lead partitions and to get new replicas. */
    public boolean isServing(int nodeId) {
        return isAlive(nodeId) && standing(nodeId).isInService();
    }

    /** The id for the next node that joins. No node has had it. */
    public int nextNodeId() {
        return nodes.highestId() + 1;
    }

    /** The former nodes, in the order of their ids. */
    public Collection<Departure> departures() {
        return nodes.departures().values();
    }

    public @Nullable Departure departure(int nodeId) {
        return nodes.departures().get(nodeId);
    }

    /** The departure of the node whose data directory had this id, or null. */
    public @Nullable Departure departureOf(Uuid directoryId) {
        for (Departure departure : departures()) {
            if (departure.directoryId().equals(directoryId)) {
                return departure;
            }
        }
        return null;
    }

    /** The node whose data directory has this id, or null. */
    public @Nullable ClusterNode nodeWithDirectory(Uuid directoryId) {
        for (ClusterNode node : nodes()) {
            if (node.directoryId().equals(directoryId)) {
                return node;
            }
        }
        return null;
    }

    /** Those that store records, so no views, in the order of their names. */
    public Collection<Topic> topics() {
        return topics.byName().values();
    }

    public @Nullable Topic topic(String name) {
        return topics.byName().get(name);
    }

    public @Nullable Topic topic(Uuid id) {
        return topics.byId().get(id);
    }

    public @Nullable PartitionState partition(PartitionId id) {
        Topic topic = topic(id.topicId());
        return topic == null ? null : topic.partition(id.index());
    }

    public ViewTable views() {
        return topics.views();
    }

    /** For a view of this image. */
    public Topic sourceOf(View view) {
        return Objects.requireNonNull(topic(view.sourceId()), "a source outlasts its views");
    }

    /** What a client means by this name: a topic, or a view {@link View#over over} its source. */
    public @Nullable Topic topicOrView(String name) {
        Topic topic = topic(name);
        return topic != null ? topic : shown(views().find(name));
    }

    public @Nullable Topic topicOrView(Uuid id) {
        Topic topic = topic(id);
        return topic != null ? topic : shown(views().find(id));
    }

    /** All that clients can name, in the order of the names. */
    public Collection<Topic> topicsAndViews() {
        if (views().all().isEmpty()) {
            return topics();
        }
        return Stream.concat(topics().stream(), views().all().stream().map(view -> view.over(sourceOf(view))))
                .sorted(Comparator.comparing(Topic::name))
                .toList();
    }

    private @Nullable Topic shown(@Nullable View view) {
        return view == null ? null : view.over(sourceOf(view));
    }

    /** The partition that stores this one's records: its source's if it is a view's, and otherwise itself. */
    public PartitionId storedIn(PartitionId id) {
        View view = views().find(id.topicId());
        return view == null ? id : new PartitionId(view.sourceId(), id.index());
    }

    /** The name of the topic or view that has this name but for '.' in place of '_' or the reverse, or null. */
    public @Nullable String nameCollidingWith(String name) {
        return topics.byMetricName().get(TopicTable.metricName(name));
    }

    /** Over all topics. */
    public int partitionCount() {
        return topics.partitionCount();
    }

    /**
     * Whether a topic or view with this id is known to have been deleted. Only that justifies removing its records: an id that
     * is merely absent may belong to metadata that this image has not caught up with, or that was lost.
     */
    public boolean wasDeleted(Uuid topicId) {
        return topics.deleted().get(topicId) != null;
    }

    /** The ids that {@link #wasDeleted} knows, oldest first. */
    public Collection<Uuid> deletedTopicIds() {
        return topics.deletionOrder().values();
    }

    /**
     * The topics that differ from an earlier image, at a cost that depends on their number. A cluster-wide default
     * changes what {@link #settingsOf} returns without changing a topic, so compare {@link #settings} as well.
     */
    public List<TopicChange> topicChangesSince(ClusterImage earlier) {
        return topics.changesSince(earlier.topics);
    }

    /** The cluster-wide settings. It is the same object until one of them changes. */
    public Settings settings() {
        return settings;
    }

    /** The settings in force for a topic: its overrides, then the cluster-wide defaults, then the built-in ones. */
    public Settings settingsOf(Topic topic) {
        return settings.forTopic(topic.overrides(), topic.replicationFactor());
    }

    /** What operators have set for consumer groups. */
    public GroupControlTable groups() {
        return controls.groups();
    }

    public FlowRules flowRules() {
        return controls.flowRules();
    }

    public AclTable acls() {
        return controls.acls();
    }

    public Quotas quotas() {
        return controls.quotas();
    }

    public Logins logins() {
        return controls.logins();
    }

    /** The settings of a group: its overrides, then the cluster-wide defaults, then the built-in ones. */
    public Settings settingsOf(GroupControls group) {
        return settings.forGroup(group.overrides());
    }

    /** The first producer id that has not been handed to any node. */
    public long nextProducerId() {
        return nextProducerId;
    }

    public AuditLog audit() {
        return audit;
    }

    public ClusterImage withAudit(AuditLog next) {
        return new ClusterImage(identity, nodes, topics, settings, nextProducerId, next, controls);
    }

    public ClusterImage withClusterId(String id) {
        var next = new Identity(id, identity.clusterName(), identity.formatLevel());
        return new ClusterImage(next, nodes, topics, settings, nextProducerId, audit, controls);
    }

    /** No lower id is given to a node from now on. */
    public ClusterImage withNextNodeId(int id) {
        return new ClusterImage(
                identity, nodes.withIdsUsedUpTo(id - 1), topics, settings, nextProducerId, audit, controls);
    }

    public ClusterImage withNode(ClusterNode node) {
        return new ClusterImage(identity, nodes.with(node), topics, settings, nextProducerId, audit, controls);
    }

    /** If the standing is unchanged, so is the image. */
    public ClusterImage withStanding(int nodeId, Standing standing) {
        return standing.equals(standing(nodeId))
                ? this
                : new ClusterImage(
                        identity, nodes.with(nodeId, standing), topics, settings, nextProducerId, audit, controls);
    }

    /** Removes the node and its standing. The caller takes it out of the partitions. */
    public ClusterImage withDeparture(Departure departure) {
        return new ClusterImage(identity, nodes.with(departure), topics, settings, nextProducerId, audit, controls);
    }

    /** Adds the topic, or replaces the one with its id. If that is the same object, so is the image. */
    @SuppressWarnings("ReferenceEquality")
    public ClusterImage withTopic(Topic topic) {
        if (topic(topic.id()) == topic) {
            return this;
        }
        return new ClusterImage(identity, nodes, topics.with(topic), settings, nextProducerId, audit, controls);
    }

    /** Adds a view, whose source must be there. */
    public ClusterImage withView(View view) {
        return new ClusterImage(identity, nodes, topics.with(view), settings, nextProducerId, audit, controls);
    }

    /** Removes the topic or view with this id, if it is there, and remembers that it was deleted. */
    public ClusterImage withTopicDeleted(Uuid id) {
        if (wasDeleted(id)) {
            return this;
        }
        Topic topic = topic(id);
        View view = views().find(id);
        TopicTable remaining = topic != null ? topics.without(topic) : view != null ? topics.without(view) : topics;
        return new ClusterImage(identity, nodes, remaining.withDeletion(id), settings, nextProducerId, audit, controls);
    }

    public ClusterImage withSettings(Map<String, String> values) {
        return new ClusterImage(identity, nodes, topics, Settings.ofCluster(values), nextProducerId, audit, controls);
    }

    /** Empty controls remove the group's entry. */
    public ClusterImage withGroup(GroupControls group) {
        var next = new Controls(groups().with(group), flowRules(), quotas(), logins(), acls());
        return new ClusterImage(identity, nodes, topics, settings, nextProducerId, audit, next);
    }

    public ClusterImage withFlowRules(FlowRules rules) {
        var next = new Controls(groups(), rules, quotas(), logins(), acls());
        return new ClusterImage(identity, nodes, topics, settings, nextProducerId, audit, next);
    }

    public ClusterImage withAcls(AclTable acls) {
        var next = new Controls(groups(), flowRules(), quotas(), logins(), acls);
        return new ClusterImage(identity, nodes, topics, settings, nextProducerId, audit, next);
    }

    public ClusterImage withQuotas(Quotas quotas) {
        var next = new Controls(groups(), flowRules(), quotas, logins(), acls());
        return new ClusterImage(identity, nodes, topics, settings, nextProducerId, audit, next);
    }

    public ClusterImage withLogins(Logins logins) {
        var next = new Controls(groups(), flowRules(), quotas(), logins, acls());
        return new ClusterImage(identity, nodes, topics, settings, nextProducerId, audit, next);
    }

    public ClusterImage withNextProducerId(long id) {
        return new ClusterImage(identity, nodes, topics, settings, id, audit, controls);
    }
}
