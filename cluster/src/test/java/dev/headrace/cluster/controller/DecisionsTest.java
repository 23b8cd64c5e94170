package dev.headrace.cluster.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.SettingsAdmin.Others;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** Requests that are decided on one image and committed to another. */
class DecisionsTest {
    private final InMemoryCluster cluster =
            new InMemoryCluster(1, Map.of("max.partitions", "20", "offsets.topic.num.partitions", "10"));

    private CompletableFuture<Errors> create(String name, int partitions) {
        return cluster.topics()
                .create(List.of(new TopicRequest(name, partitions, 1, List.of(), List.of())), cluster.operator())
                .thenApply(results -> results.get(0).outcome().error());
    }

    @Test
    void ofRacingCreationsOnlyThoseThatStillFitSucceed() {
        cluster.holdCommits();
        var replies =
                List.of(create("a.b", 6), create("a.b", 1), create("a_b", 1), create("large", 6), create("small", 4));
        cluster.releaseCommits();

        assertThat(replies)
                .map(CompletableFuture::join)
                .containsExactly(
                        Errors.NONE,
                        Errors.TOPIC_ALREADY_EXISTS,
                        Errors.INVALID_TOPIC_EXCEPTION,
                        Errors.POLICY_VIOLATION,
                        Errors.NONE);
        assertThat(cluster.topics()
                        .grow("small", 5, null, cluster.operator())
                        .join()
                        .message())
                .contains("max.partitions (20)");
    }

    @Test
    void racingEditsAreAllKeptUnlessTheyContradictEachOther() {
        cluster.createTopic("orders", 1);
        cluster.holdCommits();
        var replies = Stream.of(
                        SettingEdit.set("min.compaction.lag.ms", "10"),
                        SettingEdit.set("max.compaction.lag.ms", "5"),
                        SettingEdit.set("retention.ms", "7"))
                .map(edit -> SettingsAdmin.alterTopic("orders", List.of(edit), Others.KEEP, cluster.operator()))
                .toList();
        cluster.releaseCommits();

        assertThat(replies)
                .map(reply -> reply.join().error())
                .containsExactly(Errors.NONE, Errors.INVALID_CONFIG, Errors.NONE);
        assertThat(cluster.image().topic("orders").overrides())
                .containsOnlyKeys("min.compaction.lag.ms", "retention.ms");
    }

    @Test
    void racingGrowthReachesEachTotalOnce() {
        cluster.createTopic("orders", 1);
        cluster.holdCommits();
        var replies = Stream.of(3, 3, 4)
                .map(total -> cluster.topics().grow("orders", total, null, cluster.operator()))
                .toList();
        cluster.releaseCommits();

        assertThat(replies)
                .map(reply -> reply.join().error())
                .containsExactly(Errors.NONE, Errors.INVALID_PARTITIONS, Errors.NONE);
        assertThat(cluster.image().topic("orders").partitions()).hasSize(4);
    }

    @Test
    void whatWasFixedAtFormingSurvivesEveryChange() {
        assertThatThrownBy(() -> cluster.alterCluster(Map.of("offsets.topic.num.partitions", "11")))
                .hasMessageContaining("fixed at 10");

        assertThat(SettingsAdmin.alterCluster(List.of(), Others.UNSET, cluster.operator())
                        .join())
                .isEqualTo(Outcome.DONE);

        assertThat(cluster.image().settings().given()).isEqualTo(Map.of("offsets.topic.num.partitions", "10"));
    }

    @Test
    void aDefaultCannotContradictATopic() {
        cluster.createTopic("orders", 1, Map.of("max.compaction.lag.ms", "5"));

        assertThatThrownBy(() -> cluster.alterCluster(Map.of("log.cleaner.min.compaction.lag.ms", "10")))
                .hasMessageContaining("For the topic orders");
    }

    @Test
    void aTopicIsElasticUnlessItNamesItsReplicationFactorAndLeadersSpread() {
        var pair = new InMemoryCluster(2, Map.of());
        var requests =
                List.of(TopicRequest.withDefaults("elastic"), new TopicRequest("fixed", 1, 1, List.of(), List.of()));

        pair.topics().create(requests, pair.operator()).join();

        Topic elastic = pair.image().topic("elastic");
        Topic fixed = pair.image().topic("fixed");
        assertThat(List.of(elastic.elastic(), fixed.elastic())).containsExactly(true, false);
        assertThat(elastic.partition(0).replicas()).containsExactly(1, 2);
        assertThat(fixed.partition(0).replicas()).containsExactly(2);
    }

    @Test
    void noProducerIdIsHandedOutTwiceAcrossBlocksAndNodes() {
        List<ProducerIds> nodes = List.of(new ProducerIds(cluster), new ProducerIds(cluster));
        cluster.holdCommits();
        var ids =
                IntStream.range(0, 5000).mapToObj(i -> nodes.get(i % 2).next()).toList();
        cluster.releaseCommits();

        assertThat(new TreeSet<>(ids.stream().map(CompletableFuture::join).toList()))
                .hasSize(5000);
        assertThat(cluster.image().nextProducerId()).isEqualTo(6000);
    }
}
