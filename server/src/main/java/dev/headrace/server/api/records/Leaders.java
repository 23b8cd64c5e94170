package dev.headrace.server.api.records;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.cluster.controller.ViewAdmin;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.ReadableReplica;
import dev.headrace.replication.Replicas;
import dev.headrace.server.api.Caller;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/** Finds the leader that a request is meant for, or the reason why there is none here. */
final class Leaders {
    static final int ANY_EPOCH = -1;

    /** Where a client should turn, so that it need not ask for metadata first (KIP-951). */
    record Hint(
            int nodeId,
            int leaderEpoch,
            Endpoint endpoint,
            @Nullable String rack) {}

    private final Replicas replicas;

    Leaders(Replicas replicas) {
        this.replicas = replicas;
    }

    ClusterImage image() {
        return replicas.image();
    }

    /** Throws unless the caller has the right as things are now. It comes before anything else is said of the topic. */
    void authorize(Caller caller, AclOperation operation, PartitionRef partition) {
        ClusterImage image = replicas.image();
        Rights rights = caller.rightsIn(image);
        if (rights.isUnlimited()) {
            return;
        }
        TopicRef named = partition.topic();
        if (!named.byId()) {
            rights.require(operation, ResourceType.TOPIC, named.name());
            return;
        }
        Topic topic = named.in(image);
        if (topic == null) {
            throw unknown(partition, null);
        }
        if (!rights.onTopic(operation, topic.name())) {
            throw rights.refusalWithoutName(operation);
        }
    }

    /** {@code knownEpoch} is the leader epoch that the client has, or {@link #ANY_EPOCH} (KIP-320). */
    PartitionLeader require(PartitionRef partition, int knownEpoch) {
        PartitionLeader leader = replicas.leader(stored(partition));
        if (leader == null) {
            throw new Refusal(
                    Errors.NOT_LEADER_OR_FOLLOWER, "This node does not lead the partition. Refresh the metadata.");
        }
        checkEpoch(knownEpoch, leader.epoch());
        leader.checkServing();
        return leader;
    }

    /** The partition that has the records; a {@link Refusal} if there is none. */
    PartitionId stored(PartitionRef partition) {
        ClusterImage image = replicas.image();
        Topic topic = partition.topic().in(image);
        if (topic == null || topic.partition(partition.index()) == null) {
            throw unknown(partition, topic);
        }
        return image.storedIn(topic.partitionId(partition.index()));
    }

    /**
     * The view through which a request came to this replica, or null if it named the replica's own topic. That is told
     * from the replica, so that a view which is deleted just now cannot leave its reader with the whole source.
     */
    @Nullable
    View viewOver(ReadableReplica replica, PartitionRef partition) {
        TopicRef asked = partition.topic();
        if (asked.byId()
                ? asked.id().equals(replica.id().topicId())
                : asked.name().equals(replica.policy().topicName())) {
            return null;
        }
        View view = asked.viewIn(replicas.image());
        if (view == null || !view.sourceId().equals(replica.id().topicId())) {
            throw unknown(partition, null);
        }
        return view;
    }

    static void checkEpoch(int knownEpoch, int leaderEpoch) {
        if (knownEpoch != ANY_EPOCH && knownEpoch != leaderEpoch) {
            throw new Refusal(
                    knownEpoch < leaderEpoch ? Errors.FENCED_LEADER_EPOCH : Errors.UNKNOWN_LEADER_EPOCH,
                    "The leader epoch here is " + leaderEpoch + ". Refresh the metadata.");
        }
    }

    /** For a request that would change the log, which a view cannot do. */
    PartitionLeader requireToChange(PartitionRef partition) {
        ClusterImage image = replicas.image();
        TopicRef named = partition.topic();
        View view =
                named.byId() ? image.views().find(named.id()) : image.views().find(named.name());
        if (view != null) {
            throw ViewAdmin.readOnly(view, image);
        }
        return require(partition, ANY_EPOCH);
    }

    private static Refusal unknown(PartitionRef partition, @Nullable Topic topic) {
        if (topic != null) {
            return new Refusal(
                    Errors.UNKNOWN_TOPIC_OR_PARTITION,
                    "The topic has no partition " + partition.index() + ". Refresh the metadata.");
        }
        return partition.topic().byId()
                ? new Refusal(Errors.UNKNOWN_TOPIC_ID, "No topic has this id. Refresh the metadata.")
                : new Refusal(
                        Errors.UNKNOWN_TOPIC_OR_PARTITION,
                        "Topic " + Text.quote(partition.topic().name()) + " does not exist. Create it first.");
    }

    /** Null unless the error says that the client has the wrong leader, and the right one is known. */
    @Nullable
    Hint hint(PartitionRef partition, short errorCode, String listener) {
        if (errorCode != Errors.NOT_LEADER_OR_FOLLOWER.code() && errorCode != Errors.FENCED_LEADER_EPOCH.code()) {
            return null;
        }
        ClusterImage image = replicas.image();
        Topic topic = partition.topic().in(image);
        PartitionState state = topic == null ? null : topic.partition(partition.index());
        ClusterNode node = state == null ? null : image.node(state.leader());
        Endpoint endpoint = node == null ? null : node.clientEndpoint(listener);
        return state == null || node == null || endpoint == null
                ? null
                : new Hint(node.id(), state.leaderEpoch(), endpoint, node.rack());
    }
}
