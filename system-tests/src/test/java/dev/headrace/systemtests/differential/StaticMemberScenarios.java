package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.GroupAdminScenarios.awaitGroup;
import static dev.headrace.systemtests.differential.GroupAdminScenarios.describe;
import static dev.headrace.systemtests.differential.MembershipScenarios.admit;
import static dev.headrace.systemtests.differential.MembershipScenarios.syncBoth;
import static org.apache.kafka.common.protocol.ApiKeys.HEARTBEAT;
import static org.apache.kafka.common.protocol.ApiKeys.JOIN_GROUP;
import static org.apache.kafka.common.protocol.ApiKeys.LEAVE_GROUP;
import static org.apache.kafka.common.protocol.ApiKeys.SYNC_GROUP;

/** Members with a {@code group.instance.id} (KIP-345, KIP-814). */
final class StaticMemberScenarios {
    private StaticMemberScenarios() {}

    @Scenario(
            value = {JOIN_GROUP, SYNC_GROUP, HEARTBEAT},
            from = 5)
    static void restartsCauseNoRebalance(Script s) {
        String group = s.name("g");
        Topic topic = s.createTopic("t", 1);
        Member a = Member.withInstanceId(s, group, "a", "one").settleAlone();
        Member b = Member.withInstanceId(s, group, "b", "two");
        admit(s, group, a, b);
        syncBoth(s, "first", a, b);

        Member b2 = Member.withInstanceId(s, group, "b2", "two");
        b2.startJoin().compare("the follower restarts");
        s.compare("it has its old assignment", b2.sync());
        s.compare("fenced heartbeat", b.heartbeat());
        s.compare("fenced sync", b.sync());
        s.compare("fenced join", b.join());
        s.compare("fenced commit", b.commit(topic, 1));
        s.compare("fenced leave", b.leave());

        Member a2 = Member.withInstanceId(s, group, "a2", "one");
        a2.startJoin().compare("the leader restarts");
        s.compare("the leader has its old assignment", a2.sync());
        s.compare("no rebalance", b2.heartbeat());
        s.compare("described", describe(group));
        s.compare("heartbeat of an unknown instance", a2.heartbeat().with("groupInstanceId: 'three'"));
        s.compare("join of an unknown instance", a2.join().with("groupInstanceId: 'three'"));
        s.compare("heartbeat without the instance", a2.heartbeat().with("groupInstanceId: null"));
    }

    @Scenario(value = JOIN_GROUP, from = 5)
    static void restartsDuringARebalance(Script s) {
        String group = s.name("g");
        Member a = Member.withInstanceId(s, group, "a", "one").settleAlone();
        var first = Member.withInstanceId(s, group, "b", "two").startJoin();
        awaitGroup(s, group, "PreparingRebalance", 2);
        var second = Member.withInstanceId(s, group, "b2", "two").startJoin();
        first.compare("the held join is fenced");
        a.startJoin().compare("a rejoins");
        second.compare("the successor joins");

        var third = Member.withInstanceId(s, group, "b3", "two").startJoin();
        awaitGroup(s, group, "PreparingRebalance", 2);
        a.startJoin().compare("a rejoins after a restart while completing");
        third.compare("the next successor joins");
    }

    @Scenario(value = JOIN_GROUP, from = 5)
    static void restartWithAnotherProtocol(Script s) {
        String group = s.name("g");
        Member.withInstanceId(s, group, "a", "one").offering("range", "sticky").settleAlone();
        Member.withInstanceId(s, group, "a2", "one").offering("sticky").settleAlone();
    }

    @Scenario(value = LEAVE_GROUP, from = 3)
    static void removalByInstance(Script s) {
        String group = s.name("g");
        Member a = Member.withInstanceId(s, group, "a", "one").settleAlone();
        String leaving = "members: [{memberId: ?, groupInstanceId: ?}]";
        s.compare("unknown instance", a.leave().with(leaving, "", "two"));
        s.compare("wrong member id", a.leave().with(leaving, "stranger", "one"));
        s.compare("instance alone", a.leave().with(leaving, "", "one"));
        s.compare("its heartbeat", a.heartbeat());
        s.compare("described", describe(group));
    }
}
