package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Need.group;
import static dev.headrace.systemtests.differential.Need.topic;
import static dev.headrace.systemtests.differential.Need.transaction;
import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.acl.AclOperation.ALL;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.headrace.systemtests.harness.Broker;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Compares what both brokers tell a user with few rights, at every version of every API, their ACL APIs and logins. */
@Tag("heavy")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PermissionsDifferentialTest {
    private static final String HIDDEN = "hidden";
    private static final String SEEN = "seen";
    private static final String MINE = "mine";
    private static final String MISSING = "-missing";

    private final Map<Broker, Map<String, Topic>> topics = new HashMap<>();
    private Side kafka;
    private Side headrace;

    @BeforeAll
    void start(@TempDir Path directory) throws Exception {
        List<Broker> brokers = List.of(Secured.kafka(), Secured.headrace(directory));
        brokers.forEach(broker -> topics.put(broker, new HashMap<>()));
        brokers.forEach(Broker::launch);
        headrace = populated(brokers.get(1));
        kafka = populated(brokers.get(0));
    }

    @AfterAll
    void stop() {
        topics.keySet().forEach(Broker::close);
    }

    /** Ada may describe what begins with "seen", and do anything with the group and the transactional id "mine". */
    private Side populated(Broker broker) throws Exception {
        Side side = Secured.ready(broker);
        try (Script admin = Secured.script(side)) {
            for (String name : List.of(HIDDEN, SEEN, MINE)) {
                topics.get(broker).put(name, Secured.populate(admin, name).topic());
                topics.get(broker).put(name + MISSING, new Topic(name + MISSING, Topic.MISSING.id()));
            }
            Fields[] acls = Stream.concat(
                            Stream.of(topic(DESCRIBE), group(DESCRIBE), transaction(DESCRIBE))
                                    .map(need -> need.acl(Secured.ADA, SEEN).with("resourcePatternType: 4")),
                            Stream.of(group(ALL), transaction(ALL)).map(need -> need.acl(Secured.ADA, MINE)))
                    .toArray(Fields[]::new);
            admin.prepare(AclScenarios.create(acls));
            awaitAcls(admin, "User:" + Secured.ADA, acls.length);
        }
        return side;
    }

    private static void awaitAcls(Script s, String principal, int count) {
        s.await(
                AclScenarios.describe(AclScenarios.filter(principal)),
                reply -> reply.json().findValues("principal").size() == count);
    }

    @TestFactory
    Stream<DynamicTest> refusalsAreKafkas() {
        return GuardedRequest.TABLE.stream()
                .filter(row -> headrace.advertised().containsKey(row.api()))
                .map(row -> dynamicTest(
                        row.api().name + " " + row.needs(),
                        () -> assertSame(Secured.ADA, List.of(row.api()), row.versions(), s -> ask(row, s))));
    }

    private void ask(GuardedRequest row, Script s) {
        Map<String, Topic> known = topics.get(s.side().broker());
        if (row.api() == ApiKeys.LIST_TRANSACTIONS) {
            // Producer ids are numbered as they appear, and a list has no order.
            s.compare("the first producer", request(ApiKeys.DESCRIBE_TRANSACTIONS, "transactionalIds: [?]", MINE));
        }
        for (String name : List.of(HIDDEN, HIDDEN + MISSING, SEEN, SEEN + MISSING)) {
            s.compare(name, row.about(new GuardedRequest.Names(s, known.get(name), name, name)));
            if (row.needs().size() > 1) {
                s.compare(name + " topic", row.about(new GuardedRequest.Names(s, known.get(name), MINE, MINE)));
                s.compare(name + " group", row.about(new GuardedRequest.Names(s, known.get(name), name, MINE)));
            }
        }
    }

    @Test
    void listsShowTheSame() {
        assertSame(Secured.ADA, List.of(ApiKeys.METADATA), IntStream.of(1, 8, 13), s -> {
            s.compare("topics", request(ApiKeys.METADATA, "topics: null"));
            s.compare("some of them", DiscoveryScenarios.metadata(HIDDEN, SEEN));
            s.compare("a page", request(ApiKeys.DESCRIBE_TOPIC_PARTITIONS, "responsePartitionLimit: 1"));
            s.compare("the cluster", request(ApiKeys.DESCRIBE_CLUSTER, "includeClusterAuthorizedOperations: true"));
            s.compare("groups", GroupAdminScenarios.describe(HIDDEN, SEEN));
            s.compare(
                    "offsets",
                    request(
                            ApiKeys.OFFSET_FETCH,
                            "groups: [{groupId: 'mine', topics: null}, {groupId: 'seen', topics: null}, {groupId: 'hidden', topics: null}]"));
        });
    }

    @Test
    void aclsAreKeptAsInKafka() {
        List<ApiKeys> apis = List.of(ApiKeys.CREATE_ACLS, ApiKeys.DESCRIBE_ACLS, ApiKeys.DELETE_ACLS);
        assertSame(Secured.ADMIN, apis, IntStream.rangeClosed(1, 3), s -> {
            Fields read = topic(READ).acl("bob", "orders");
            Fields all = AclScenarios.filter("User:bob");
            Fields onOrders = all.with("resourceTypeFilter: 2, resourceNameFilter: 'orders'");
            s.compare(
                    "create",
                    AclScenarios.create(
                            read,
                            read,
                            read.with(
                                    "resourceName: 'ord', resourcePatternType: 4, permissionType: 2, host: '10.0.0.7'"),
                            read.with("resourceName: '*'"),
                            read.with("resourceName: ''"),
                            read.with("principal: 'bob'"),
                            read.with("resourceType: 4")));
            awaitAcls(s, "User:bob", 3);
            s.compare("literal", AclScenarios.describe(onOrders.with("patternTypeFilter: 3")));
            s.compare("covering", AclScenarios.describe(onOrders.with("patternTypeFilter: 2")));
            s.compare("denials", AclScenarios.describe(all.with("permissionType: 2")));
            s.compare("an unknown operation", AclScenarios.describe(all.with("operation: 0")));
            s.compare("creating for an unknown one", AclScenarios.create(read.with("operation: 0")));
            s.compare("delete", AclScenarios.delete(onOrders, onOrders, all.with("hostFilter: '10.0.0.8'")));
            s.prepare(AclScenarios.delete(all));
            awaitAcls(s, "User:bob", 0);
        });
    }

    @Test
    void loginsGoAsInKafka() {
        assertSame(null, List.of(ApiKeys.SASL_AUTHENTICATE), IntStream.rangeClosed(0, 2), LoginExchanges::play);
    }

    private void assertSame(String user, List<ApiKeys> apis, IntStream versions, Consumer<Script> steps) {
        List<Comparison.Result> results = versions.mapToObj(
                        version -> new Comparison("Permission", apis, version, false, steps)
                                .play(kafka.as(user), headrace.as(user)))
                .toList();
        assertThat(results).isNotEmpty().flatMap(Comparison.Result::failures).isEmpty();
        assertThat(Report.of(results.stream()
                        .flatMap(result -> result.differences().stream())
                        .toList()))
                .isEmpty();
    }
}
