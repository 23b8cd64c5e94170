package dev.headrace.coordinator.group;

import dev.headrace.cluster.acl.Rights;
import dev.headrace.cluster.flow.FlowRules;
import dev.headrace.cluster.flow.ReadTopic;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.PartitionId;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** What groups need to know of the cluster, as it is at each call. Any thread may ask. */
public interface ClusterView {
    GroupSettings settings();

    GroupRules rulesOf(String groupId);

    FlowRules flowRules();

    /** What a member may do. */
    default Rights rightsOf(ClientIdentity client) {
        return Rights.UNLIMITED;
    }

    /** A topic or view as flow rules know it. It need not exist. */
    ReadTopic readTopic(String name);

    /** In the order of their names. It costs as much as there are topics. */
    List<KnownTopic> topics();

    /** Rises when a topic appears, grows or vanishes, replicas change racks, or rights change. It is this node's own. */
    long layoutVersion();

    /** The racks that have a replica of the partition. */
    Set<String> racksOf(PartitionId partition);

    /** Whether the partition has a leader that accepts reads. */
    boolean isReadable(PartitionId partition);

    /** The nodes that clients of this listener are told about, in the order of their ids. */
    List<KnownNode> liveNodes(String listener);

    @Nullable
    KnownTopic topic(String name);

    @Nullable
    KnownTopic topic(Uuid id);

    /** Whether the topic is known to be gone. One that is merely absent may be in metadata that has yet to arrive. */
    boolean wasDeleted(Uuid id);

    /** A node, and its address for clients. */
    record KnownNode(
            int id, String host, int port, @Nullable String rack) {}

    /** A topic that exists. */
    record KnownTopic(Uuid id, String name, int partitionCount) {
        public boolean has(int partition) {
            return partition >= 0 && partition < partitionCount;
        }
    }
}
