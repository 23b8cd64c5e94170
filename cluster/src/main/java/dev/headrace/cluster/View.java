package dev.headrace.cluster;

import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * A read-only topic that shows the records of its source that match a filter. It has the source's partitions, leaders
 * and offsets, and stores nothing. It never changes, so whatever is derived from it can be kept under its id. Its source
 * exists for as long as it does, and is neither internal nor a view.
 *
 * @param groupId the claimed group whose tags it stands for and with which it ends, or null if somebody created it
 */
public record View(
        Uuid id,
        String name,
        Uuid sourceId,
        ViewFilter filter,
        @Nullable String groupId) {
    /** Only a group's view has a name that starts so. Kafka's tools leave such topics alone. */
    public static final String GROUP_PREFIX = "__group_view-";

    public static String nameOfGroupView(Uuid id) {
        return GROUP_PREFIX + id;
    }

    /** As clients see it: the source's partitions and settings, under the view's id and name. */
    public Topic over(Topic source) {
        return new Topic(
                id,
                name,
                groupId != null,
                source.elastic(),
                source.everPageCache(),
                source.overrides(),
                source.partitions());
    }
}
