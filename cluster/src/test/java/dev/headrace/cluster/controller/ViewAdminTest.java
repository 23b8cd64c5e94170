package dev.headrace.cluster.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.InMemoryCluster;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.View;
import dev.headrace.cluster.ViewFilter;
import dev.headrace.cluster.ViewTable;
import dev.headrace.cluster.command.CreateViews;
import dev.headrace.cluster.command.MarkDead;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.protocol.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ViewAdminTest {
    private final InMemoryCluster cluster = new InMemoryCluster(3, Map.of());
    private final Topic orders = cluster.createTopic("orders", 2);
    private final ViewAdmin views = new ViewAdmin(cluster::freshId, ViewAdminTest::check, Runnable::run);

    private static void check(String expression) {
        if (expression.equals("(")) {
            throw new Refusal(Errors.INVALID_CONFIG, "at column 2");
        }
    }

    @Test
    void aViewFollowsItsSourcesPartitionsAndLeadersButStoresNothing() {
        int stored = cluster.image().partitionCount();
        View eu = created("eu", "view.source=orders;view.tags=fr, de,fr");
        assertThat(eu.filter()).isEqualTo(new ViewFilter.Tags("tag", Set.of("de", "fr")));
        assertThat(cluster.image().topic("eu")).isNull();
        assertThat(cluster.image().partitionCount()).isEqualTo(stored);

        cluster.topics().grow("orders", 3, null, cluster.operator()).join().require();
        int leader = orders.partition(0).leader();
        cluster.submit(new MarkDead(leader, cluster.image().node(leader).epoch()))
                .join();

        Topic shown = cluster.image().topicOrView("eu");
        assertThat(shown.id()).isEqualTo(eu.id()).isNotEqualTo(orders.id());
        assertThat(shown.partitions())
                .hasSize(3)
                .isEqualTo(cluster.image().topic("orders").partitions());
        assertThat(shown.partition(0).leader()).isNotEqualTo(leader);
        assertThat(cluster.image().storedIn(shown.partitionId(2))).isEqualTo(orders.partitionId(2));
    }

    @Test
    void aViewKeepsTheHeaderThatWasInForceWhenItWasCreated() {
        cluster.alterCluster(Map.of("view.tag.header", "zone"));
        created("a", "view.source=orders;view.tags=x");
        cluster.alterTopic("orders", Map.of("view.tag.header", "region"));
        created("b", "view.source=orders;view.tags=x");
        created("c", "view.source=orders;view.tags=x;view.tag.header=own");

        assertThat(cluster.image().views().all())
                .extracting(view -> ((ViewFilter.Tags) view.filter()).header())
                .containsExactly("zone", "region", "own");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            v              | view.tags=a                                        | INVALID_CONFIG             | needs a source
            v              | view.source=orders                                 | INVALID_CONFIG             | one filter
            v              | view.source=orders;view.tags=a;view.where=true     | INVALID_CONFIG             | one filter
            v              | view.source=orders;view.tags=                      | INVALID_CONFIG             | is invalid
            v              | view.source=orders;view.tags=a,,b                  | INVALID_CONFIG             | is invalid
            v              | view.source=orders;view.tags=a;view.tag.header=    | INVALID_CONFIG             | view.tag.header
            v              | view.source=orders;view.where=(                    | INVALID_CONFIG             | column 2
            v              | view.source=orders;view.where=a;view.tag.header=h  | INVALID_CONFIG             | with tags
            v              | view.source=orders;view.tags=a;retention.ms=1      | INVALID_CONFIG             | stores nothing
            v              | view.source=orders;view.tag=a                      | INVALID_CONFIG             | did you mean view.tags
            v              | view.source=eu_west;view.tags=a                    | INVALID_CONFIG             | itself a view
            v              | view.source=__consumer_offsets;view.tags=a         | INVALID_CONFIG             | internal
            v              | view.source=nothing;view.tags=a                    | UNKNOWN_TOPIC_OR_PARTITION | create it first
            orders         | view.source=orders;view.tags=a                     | TOPIC_ALREADY_EXISTS       | Topic 'orders'
            eu_west        | view.source=orders;view.tags=a                     | TOPIC_ALREADY_EXISTS       | View 'eu_west'
            eu.west        | view.source=orders;view.tags=a                     | INVALID_TOPIC_EXCEPTION    | collides
            a/b            | view.source=orders;view.tags=a                     | INVALID_TOPIC_EXCEPTION    | is invalid
            __group_view-1 | view.source=orders;view.tags=a                     | INVALID_REQUEST            | reserved
            """)
    void aBadDefinitionIsRefusedWithItsReason(String name, String settings, Errors error, String reason) {
        View existing = created("eu_west", "view.source=orders;view.tags=de");

        assertRefused(create(request(name, settings)), error, reason);
        assertThat(cluster.image().views().all()).containsExactly(existing);
    }

    @Test
    void onlyTheSourcesOwnLayoutMayBeAskedFor() {
        List<SettingEdit> settings =
                request("", "view.source=orders;view.tags=a").settings();
        var placed = List.of(new TopicRequest.Assignment(0, List.of(1)));

        assertRefused(create(new TopicRequest("v", 1, -1, List.of(), settings)), Errors.INVALID_PARTITIONS, "for 2");
        assertRefused(
                create(new TopicRequest("v", -1, 1, List.of(), settings)), Errors.INVALID_REPLICATION_FACTOR, "for 3");
        assertRefused(
                create(new TopicRequest("v", -1, -1, placed, settings)), Errors.INVALID_REPLICA_ASSIGNMENT, "source");
        assertThat(create(new TopicRequest("v", 2, 3, List.of(), settings))).isEqualTo(Outcome.DONE);
    }

    @Test
    void aSourceGoesOnlyAfterItsViewsOrWithThem() {
        View eu = created("eu", "view.source=orders;view.tags=de");
        assertRefused(delete(orders.id()).get(0), Errors.POLICY_VIOLATION, "has views: eu. Delete them first");

        assertThat(delete(orders.id(), eu.id())).containsOnly(Outcome.DONE);
        assertThat(cluster.image().wasDeleted(eu.id())).isTrue();
        assertThat(cluster.createTopic("eu", 1)).isNotNull();
    }

    @Test
    void aGroupsViewGoesOnlyForTheGroup() {
        View view = ViewAdmin.planForGroup("billing", cluster.freshId(), "orders", Set.of("de"), cluster.image());
        ViewAdmin.createForGroup(List.of(view), cluster.operator()).join().forEach(Outcome::require);

        List<Outcome> outcomes = delete(view.id(), orders.id());
        assertRefused(outcomes.get(0), Errors.POLICY_VIOLATION, "delete the group");
        assertRefused(outcomes.get(1), Errors.POLICY_VIOLATION, "that of group 'billing'");

        ViewAdmin.deleteForGroup(List.of(view), cluster.operator()).join().forEach(Outcome::require);
        // A late copy of the creation must not bring it back.
        cluster.submit(new CreateViews(List.of(view), 100)).join();
        assertThat(delete(orders.id())).containsOnly(Outcome.DONE);
    }

    @Test
    void ofAViewAndADeletionOrATopicThatRaceOnlyTheFirstIsMade() {
        Topic other = cluster.createTopic("other", 1);
        cluster.holdCommits();
        var deletion = cluster.topics().delete(List.of(other.id()), cluster.operator());
        var late = views.create(List.of(request("late", "view.source=other;view.tags=a")), cluster.operator());
        var early = views.create(List.of(request("early", "view.source=orders;view.tags=a")), cluster.operator());
        var lateDeletion = cluster.topics().delete(List.of(orders.id()), cluster.operator());
        var sameName = cluster.topics().create(List.of(TopicRequest.withDefaults("early")), cluster.operator());
        cluster.releaseCommits();

        assertThat(List.of(deletion.join().get(0), early.join().get(0).outcome()))
                .containsOnly(Outcome.DONE);
        assertRefused(late.join().get(0).outcome(), Errors.UNKNOWN_TOPIC_OR_PARTITION, "has been deleted");
        assertRefused(lateDeletion.join().get(0), Errors.POLICY_VIOLATION, "early");
        assertRefused(sameName.join().get(0).outcome(), Errors.TOPIC_ALREADY_EXISTS, "View");
    }

    @Test
    void thePartitionsOfViewsAreLimitedAlsoWhenASourceGrows() {
        int max = cluster.image().partitionCount() + 2;
        cluster.alterCluster(Map.of("max.partitions", Integer.toString(max)));
        IntStream.range(0, max / 2).forEach(i -> created("v" + i, "view.source=orders;view.tags=a"));

        assertRefused(create(request("more", "view.source=orders;view.tags=a")), Errors.POLICY_VIOLATION, "views have");
        assertRefused(
                cluster.topics().grow("orders", 3, null, cluster.operator()).join(),
                Errors.POLICY_VIOLATION,
                "views have");
    }

    @Test
    void theNumberAndSizeOfViewsAreLimited() {
        assertThat(admitted(ViewTable.MAX_VIEWS + 1, "true")).isEqualTo(ViewTable.MAX_VIEWS);
        assertThat(admitted(5, "x".repeat(ViewTable.MAX_BYTES / 4))).isEqualTo(3);

        String tags = IntStream.rangeClosed(0, 100).mapToObj(i -> "t" + i).collect(Collectors.joining(","));
        assertRefused(create(request("v", "view.source=orders;view.tags=" + tags)), Errors.INVALID_CONFIG, "not 101");
    }

    private long admitted(int count, String expression) {
        List<View> many = IntStream.range(0, count)
                .mapToObj(
                        i -> new View(cluster.freshId(), "v" + i, orders.id(), new ViewFilter.Where(expression), null))
                .toList();
        return new CreateViews(many, Integer.MAX_VALUE)
                .applyTo(cluster.image()).reply().stream()
                        .filter(Outcome::isDone)
                        .count();
    }

    private static TopicRequest request(String name, String settings) {
        List<SettingEdit> edits = Stream.of(settings.split(";"))
                .map(each -> each.split("=", 2))
                .map(parts -> SettingEdit.set(parts[0], parts[1]))
                .toList();
        return new TopicRequest(name, TopicRequest.DEFAULT, TopicRequest.DEFAULT, List.of(), edits);
    }

    private Outcome create(TopicRequest request) {
        return views.create(List.of(request), cluster.operator()).join().get(0).outcome();
    }

    private View created(String name, String settings) {
        create(request(name, settings)).require();
        return cluster.image().views().find(name);
    }

    private List<Outcome> delete(Uuid... ids) {
        return cluster.topics().delete(List.of(ids), cluster.operator()).join();
    }

    private static void assertRefused(Outcome outcome, Errors error, String reason) {
        assertThat(outcome.error()).as(outcome.message()).isEqualTo(error);
        assertThat(outcome.message()).contains(reason);
    }
}
