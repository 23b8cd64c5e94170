package dev.headrace.cluster.balance;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.cluster.settings.TopicSettings;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.List;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * The racks that a topic's replicas must be in.
 *
 * @param racks empty for any
 */
public record Pin(List<String> racks) {
    public static final Pin NONE = new Pin(List.of());

    public static Pin of(Settings topicSettings) {
        return new Pin(topicSettings.get(TopicSettings.PLACEMENT_RACKS));
    }

    public boolean allows(@Nullable String rack) {
        return racks.isEmpty() || (rack != null && racks.contains(rack));
    }

    /** The nodes in these racks that are not being removed. */
    public List<ClusterNode> nodesIn(ClusterImage image) {
        return image.nodes().stream()
                .filter(node ->
                        allows(node.rack()) && !image.standing(node.id()).leaving())
                .toList();
    }

    /** Throws a {@link Refusal} unless each of the racks has a node, and together they have one for each replica. */
    public void checkCanHold(int replicas, ClusterImage image) {
        List<ClusterNode> nodes = nodesIn(image);
        for (String rack : racks) {
            if (nodes.stream().noneMatch(node -> rack.equals(node.rack()))) {
                throw new Refusal(
                        Errors.INVALID_CONFIG,
                        "placement.racks names the rack " + Text.quote(rack)
                                + ", which has no node; start one with that --rack, or leave it out");
            }
        }
        if (!racks.isEmpty() && nodes.size() < replicas) {
            throw new Refusal(
                    Errors.INVALID_CONFIG,
                    replicas + " replicas need as many nodes, and the racks in placement.racks have " + nodes.size()
                            + "; name more racks, or add nodes to them");
        }
    }
}
