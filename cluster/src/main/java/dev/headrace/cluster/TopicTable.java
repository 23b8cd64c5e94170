package dev.headrace.cluster;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.Uuid;

/**
 * The topics and views of an image under each key that they are looked up by.
 *
 * @param byMetricName the names of both, keyed with '_' for '.'; two that differ only so collide in Kafka's tools and metrics
 * @param deleted the latest deletions: each id with its place in {@code deletionOrder}
 */
record TopicTable(
        SharedTree<String, Topic> byName,
        SharedTree<Uuid, Topic> byId,
        SharedTree<String, String> byMetricName,
        SharedTree<Uuid, Long> deleted,
        SharedTree<Long, Uuid> deletionOrder,
        int partitionCount,
        ViewTable views) {

    static final TopicTable EMPTY = new TopicTable(
            SharedTree.empty(),
            SharedTree.empty(),
            SharedTree.empty(),
            SharedTree.empty(),
            SharedTree.empty(),
            0,
            ViewTable.EMPTY);

    static String metricName(String topicName) {
        return topicName.replace('.', '_');
    }

    TopicTable with(Topic topic) {
        Topic replaced = byId.get(topic.id());
        int added = topic.partitions().size()
                - (replaced == null ? 0 : replaced.partitions().size());
        return new TopicTable(
                byName.with(topic.name(), topic),
                byId.with(topic.id(), topic),
                replaced == null ? byMetricName.with(metricName(topic.name()), topic.name()) : byMetricName,
                deleted,
                deletionOrder,
                partitionCount + added,
                views);
    }

    TopicTable without(Topic topic) {
        return new TopicTable(
                byName.without(topic.name()),
                byId.without(topic.id()),
                byMetricName.without(metricName(topic.name())),
                deleted,
                deletionOrder,
                partitionCount - topic.partitions().size(),
                views);
    }

    TopicTable with(View view) {
        SharedTree<String, String> names = byMetricName.with(metricName(view.name()), view.name());
        return new TopicTable(byName, byId, names, deleted, deletionOrder, partitionCount, views.with(view));
    }

    TopicTable without(View view) {
        SharedTree<String, String> names = byMetricName.without(metricName(view.name()));
        return new TopicTable(byName, byId, names, deleted, deletionOrder, partitionCount, views.without(view));
    }

    TopicTable withDeletion(Uuid id) {
        long place = deletionOrder.size() == 0 ? 0 : deletionOrder.firstKey() + deletionOrder.size();
        SharedTree<Uuid, Long> ids = deleted.with(id, place);
        SharedTree<Long, Uuid> order = deletionOrder.with(place, id);
        if (order.size() > ClusterImage.DELETIONS_REMEMBERED) {
            ids = ids.without(order.values().iterator().next());
            order = order.without(order.firstKey());
        }
        return new TopicTable(byName, byId, byMetricName, ids, order, partitionCount, views);
    }

    List<TopicChange> changesSince(TopicTable earlier) {
        List<TopicChange> changes = new ArrayList<>();
        byId.compareWith(earlier.byId, (before, after) -> changes.add(new TopicChange(before, after)));
        return changes;
    }
}
