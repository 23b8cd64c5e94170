package dev.headrace.server.groups;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.GroupControls;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.group.GroupRules;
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
        assertThat(view.isReadable(ORDERS.partitionId(0))).isTrue();
        assertThat(changesLayout(image.withTopic(ORDERS.mapPartitions(each -> each.ledBy(PartitionState.NO_LEADER)))))
                .isFalse();
        assertThat(view.isReadable(ORDERS.partitionId(0))).isFalse();
        assertThat(changesLayout(image.withTopic(ORDERS.withPartitions(List.of(PARTITION, PARTITION)))))
                .isTrue();
        assertThat(changesLayout(image.withTopicDeleted(ORDERS.id()))).isTrue();
    }

    @Test
    void aGroupsOwnSettingsCountForItAloneAndWithinTheClustersBounds() {
        image = image.withGroup(
                GroupControls.none("billing").withOverrides(Map.of("consumer.session.timeout.ms", "55000")));
        view.update(image);
        assertThat(view.rulesOf("billing").timing().sessionTimeoutMs()).isEqualTo(55_000);
        assertThat(view.rulesOf("other").timing().sessionTimeoutMs()).isEqualTo(45_000);

        view.update(image.withSettings(Map.of(
                "group.consumer.max.session.timeout.ms", "50000", "group.consumer.heartbeat.interval.ms", "200")));

        assertThat(view.rulesOf("billing").timing()).isEqualTo(new GroupRules.Timing(50_000, 200, 0));
    }

    private boolean changesLayout(ClusterImage next) {
        long before = view.layoutVersion();
        image = next;
        view.update(next);
        return view.layoutVersion() > before;
    }
}
