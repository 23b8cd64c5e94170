package dev.headrace.server.lag;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.View;
import dev.headrace.protocol.PartitionId;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** A claimed group with tags commits in its source, and reads through a view of its own. */
final class GroupOwnedViews {
    private record Reader(String groupId, Uuid sourceId) {}

    private final Map<Reader, Uuid> viewIds = new HashMap<>();

    GroupOwnedViews(ClusterImage image) {
        for (View view : image.views().all()) {
            String groupId = view.groupId();
            if (groupId != null) {
                viewIds.put(new Reader(groupId, view.sourceId()), view.id());
            }
        }
    }

    /** The partition that the group reads when it commits in this one. */
    PartitionId readBy(String groupId, PartitionId committed) {
        Uuid viewId = viewIds.get(new Reader(groupId, committed.topicId()));
        return viewId == null ? committed : new PartitionId(viewId, committed.index());
    }
}
