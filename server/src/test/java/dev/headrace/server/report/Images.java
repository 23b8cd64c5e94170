package dev.headrace.server.report;

import dev.headrace.cluster.Assignment;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** Metadata for tests that start no node. */
public final class Images {
    private Images() {}

    public static ClusterImage ofNodes(int count) {
        ClusterImage image = ClusterImage.unpopulated("id", "name", 1);
        for (int id = 1; id <= count; id++) {
            String host = "host" + id;
            var addresses =
                    NodeAddresses.of(new Endpoint(host, 9092), new Endpoint(host, 10092), new Endpoint(host, 11092));
            image = image.withNode(new ClusterNode(id, 1, new Uuid(1, id), null, addresses, FormatLevels.SUPPORTED));
        }
        return image;
    }

    static Topic topic(String name, List<PartitionState> partitions) {
        return new Topic(new Uuid(2, name.hashCode()), name, false, false, false, Map.of(), partitions);
    }

    /** On nodes 1 to 3, with a minimum of two. */
    static PartitionState partition(int leader, Integer... inSync) {
        var leadership = new PartitionState.Leadership(leader, 4);
        return new PartitionState(
                List.of(1, 2, 3),
                List.of(inSync),
                List.of(),
                List.of(),
                List.of(),
                2,
                leadership,
                0,
                Assignment.settled(3, false));
    }
}
