package dev.headrace.server.groups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class ImageViewTest {
    private static final PartitionState PARTITION = PartitionState.initial(List.of(1, 2), 1);
    private static final Topic ORDERS =
            new Topic(new Uuid(1, 1), "orders", false, false, false, Map.of(), List.of(PARTITION));

    private final ImageView view = new ImageView();
    private ClusterImage image = ClusterImage.unpopulated("id", "name", 1);

    @Test
    void theLayoutChangesWithTopicsAndPartitionsButNotWithLeaders() {
        assertThat(changesLayout(image.withTopic(ORDERS))).isTrue();
        assertThat(changesLayout(image.withTopic(ORDERS.mapPartitions(each -> each.ledBy(2)))))
                .isFalse();
        assertThat(view.leaderOf(ORDERS.partitionId(0))).isEqualTo(2);
        assertThat(changesLayout(image.withTopic(ORDERS.withPartitions(List.of(PARTITION, PARTITION)))))
                .isTrue();
        assertThat(changesLayout(image.withTopicDeleted(ORDERS.id()))).isTrue();
    }

    private boolean changesLayout(ClusterImage next) {
        long before = view.layoutVersion();
        image = next;
        view.update(next);
        return view.layoutVersion() > before;
    }
}
