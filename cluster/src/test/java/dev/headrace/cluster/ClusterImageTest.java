package dev.headrace.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class ClusterImageTest {
    private final InMemoryCluster cluster = new InMemoryCluster();

    @Test
    void aTopicCreatedAgainIsADeletionAndACreationAndTheOthersAreUntouched() {
        Topic untouched = cluster.createTopic("untouched", 2);
        Topic first = cluster.createTopic("orders", 1);
        ClusterImage before = cluster.image();

        cluster.deleteTopic("orders");
        Topic second = cluster.createTopic("orders", 3);

        ClusterImage after = cluster.image();
        assertThat(after.topicChangesSince(before))
                .containsExactlyInAnyOrder(new TopicChange(first, null), new TopicChange(null, second));
        assertThat(after.topic("untouched")).isSameAs(untouched);
        assertThat(after.settings()).isSameAs(before.settings());
        assertThat(after.partitionCount()).isEqualTo(before.partitionCount() + 2);
    }

    @Test
    void onlyTheLatestDeletionsAreRememberedAndAStrangerIsNotOne() {
        ClusterImage image = cluster.image();
        for (int i = 0; i <= ClusterImage.DELETIONS_REMEMBERED; i++) {
            image = image.withTopicDeleted(new Uuid(5, -i));
        }

        assertThat(image.wasDeleted(new Uuid(5, 0))).isFalse();
        assertThat(image.wasDeleted(new Uuid(5, -1))).isTrue();
        assertThat(image.wasDeleted(new Uuid(6, 6))).isFalse();
        assertThat(image.deletedTopicIds()).hasSize(ClusterImage.DELETIONS_REMEMBERED);
    }

    @Test
    void aListenerHearsTheCurrentImageThenEachChangeUntilItLeaves() {
        List<String> heard = new ArrayList<>();
        try (var subscription = cluster.subscribe((before, after) ->
                heard.add(before.topics().size() + ">" + after.topics().size()))) {
            cluster.createTopic("a", 1);
            cluster.alterTopic("a", Map.of());
        }
        cluster.createTopic("b", 1);

        assertThat(heard).containsExactly("0>1", "1>2");
    }
}
