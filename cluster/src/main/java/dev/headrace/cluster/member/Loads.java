package dev.headrace.cluster.member;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.NodeLoad;
import dev.headrace.protocol.PartitionId;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What the nodes have told the controller of their loads. A dead node's last word stands. The control loop owns it. */
final class Loads {
    /** The channel on which each node was asked. */
    private final Map<Integer, Channel> channels = new HashMap<>();

    private final Map<Channel, Integer> nodeIds = new HashMap<>();
    private final Map<Integer, NodeLoad> byNode = new TreeMap<>();
    private long reports;

    /** Asks once on each channel, so that the changes that follow have a whole report to build on. */
    void askOnce(int nodeId, Channel channel) {
        Channel earlier = channels.put(nodeId, channel);
        if (!channel.equals(earlier)) {
            nodeIds.remove(earlier);
            nodeIds.put(channel, nodeId);
            channel.send(new Message.AskLoad());
        }
    }

    void heard(Channel from, Message.Load report) {
        Integer nodeId = nodeIds.get(from);
        NodeLoad known = nodeId == null ? null : byNode.get(nodeId);
        if (nodeId == null || (known == null && !report.whole())) {
            return;
        }
        Map<PartitionId, Long> sizes =
                known == null || report.whole() ? new ConcurrentHashMap<>() : known.replicaBytes();
        NodeLoad news = report.load();
        news.replicaBytes().forEach((partition, sizeBytes) -> {
            if (sizeBytes == 0) {
                sizes.remove(partition);
            } else {
                sizes.put(partition, sizeBytes);
            }
        });
        byNode.put(nodeId, new NodeLoad(news.totalBytes(), news.usableBytes(), sizes));
        reports++;
    }

    void forgetDeparted(ClusterImage image) {
        byNode.keySet().removeIf(nodeId -> image.node(nodeId) == null);
        channels.keySet().removeIf(nodeId -> image.node(nodeId) == null);
        nodeIds.values().removeIf(nodeId -> image.node(nodeId) == null);
    }

    /** Null until the node has reported. */
    @Nullable
    NodeLoad of(int nodeId) {
        return byNode.get(nodeId);
    }

    Set<Integer> reporters() {
        return byNode.keySet();
    }

    /** It rises with each report. */
    long version() {
        return reports;
    }

    /** Another thread may read it. The replicas' sizes are not copied, so it may see later ones. */
    Map<Integer, NodeLoad> view() {
        return new HashMap<>(byNode);
    }
}
