package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.OffsetScenarios.commit;
import static dev.headrace.systemtests.differential.OffsetScenarios.offset;
import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.protocol.ApiKeys.DELETE_GROUPS;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_GROUPS;
import static org.apache.kafka.common.protocol.ApiKeys.FIND_COORDINATOR;
import static org.apache.kafka.common.protocol.ApiKeys.LIST_GROUPS;

import java.util.List;

/** FindCoordinator, DescribeGroups, ListGroups and DeleteGroups. */
final class GroupAdminScenarios {
    private GroupAdminScenarios() {}

    static Request describe(String... groups) {
        return request(DESCRIBE_GROUPS, "groups: ?", List.of(groups));
    }

    static void awaitGroup(Script s, String group, String state, int members) {
        s.await(
                describe(group),
                reply -> state.equals(reply.text("/groups/0/groupState"))
                        && reply.json().at("/groups/0/members").size() == members);
    }

    static Request findCoordinator(Script s, String key) {
        return request(FIND_COORDINATOR, s.version(FIND_COORDINATOR) < 4 ? "key: ?" : "coordinatorKeys: [?]", key);
    }

    @Scenario(FIND_COORDINATOR)
    static void coordinators(Script s) {
        s.compare("group", findCoordinator(s, "any"));
        s.compare("empty group id", findCoordinator(s, ""));
        if (s.version() >= 1) {
            s.compare("unknown key type", findCoordinator(s, "any").with("keyType: 9"));
            s.compare("malformed share key", findCoordinator(s, "any").with("keyType: 2"));
        }
        if (s.version() >= 4) {
            s.compare("several", request(FIND_COORDINATOR, "coordinatorKeys: ['a', 'é', 'a']"));
            s.compare("none", request(FIND_COORDINATOR, ""));
        }
    }

    @Scenario(DESCRIBE_GROUPS)
    static void everyState(Script s) {
        String group = s.name("g");
        s.compare("missing", describe(group));
        s.compare("empty group id", describe(""));
        s.compare("no groups", describe());
        Member a = Member.withInstanceId(s, group, "a", "one");
        a.startJoin().compare("a joins");
        s.compare("completing", describe(group));
        s.prepare(a.sync(a));
        s.compare("stable", describe(group));
        s.compare("several", describe(group, "never-created", group));
        if (s.version() >= 3) {
            s.compare("operations", describe(group, "never-created").with("includeAuthorizedOperations: true"));
        }
        Member b = Member.dynamic(s, group, "b");
        var joining = b.startJoin();
        awaitGroup(s, group, "PreparingRebalance", 2);
        s.compare("preparing", describe(group));
        a.startJoin().compare("a rejoins");
        joining.compare("b joins");
        s.compare("completing again", describe(group));
        s.prepare(a.leave());
        s.compare("preparing again", describe(group));
        s.prepare(b.leave());
        s.compare("empty", describe(group));
        s.prepare(commit(s.name("simple"), s.createTopic("t", 1), offset(0, 1)));
        s.compare("only offsets", describe(s.name("simple")));
    }

    @Scenario(LIST_GROUPS)
    static void listing(Script s) {
        Member.dynamic(s, s.name("stable"), "a").settleAlone();
        s.prepare(Member.dynamic(s, s.name("empty"), "b").settleAlone().leave());
        s.prepare(commit(s.name("simple"), s.createTopic("t", 1), offset(0, 1)));
        s.compareListing("all", request(LIST_GROUPS, ""));
        if (s.version() >= 4) {
            for (String states : List.of("'Stable'", "'EMPTY', 'Dead'", "' stable '", "'Nonsense'")) {
                s.compareListing("states " + states, request(LIST_GROUPS, "statesFilter: [" + states + "]"));
            }
        }
        if (s.version() >= 5) {
            for (String types : List.of("'classic'", "'Classic', 'share'", "'consumer'", "'nonsense'")) {
                s.compareListing("types " + types, request(LIST_GROUPS, "typesFilter: [" + types + "]"));
            }
        }
    }

    static Request delete(String... groups) {
        return request(DELETE_GROUPS, "groupsNames: ?", List.of(groups));
    }

    @Scenario(DELETE_GROUPS)
    static void deletion(Script s) {
        String group = s.name("g");
        String simple = s.name("simple");
        Topic topic = s.createTopic("t", 1);
        Member a = Member.dynamic(s, group, "a").settleAlone();
        s.prepare(a.commit(topic, 5));
        s.prepare(commit(simple, topic, offset(0, 1)));
        s.compare("good and bad", delete(group, "never-created", simple));
        s.compare("empty group id", delete(""));
        s.compare("no groups", delete());
        s.prepare(a.leave());
        s.compare("twice in one request", delete(group, group));
        s.compare("again", delete(group));
        s.compare("described", describe(group));
        s.compare("its offsets", OffsetScenarios.fetchOffsets(s, group, topic, 0));
        Member.dynamic(s, group, "b").settleAlone();
    }
}
