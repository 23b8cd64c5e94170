package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.GroupAdminScenarios.awaitGroup;
import static dev.headrace.systemtests.differential.GroupAdminScenarios.describe;
import static org.apache.kafka.common.protocol.ApiKeys.HEARTBEAT;
import static org.apache.kafka.common.protocol.ApiKeys.JOIN_GROUP;
import static org.apache.kafka.common.protocol.ApiKeys.LEAVE_GROUP;
import static org.apache.kafka.common.protocol.ApiKeys.SYNC_GROUP;

import java.util.function.BiConsumer;

/** JoinGroup, SyncGroup, Heartbeat and LeaveGroup for dynamic members. */
final class MembershipScenarios {
    private MembershipScenarios() {}

    /** Brings a second member into the stable group of the first, and stops before either syncs. */
    static void admit(Script s, String group, Member leader, Member newcomer) {
        var joining = newcomer.startJoin();
        awaitGroup(s, group, "PreparingRebalance", 2);
        leader.startJoin().compare("the leader rejoins for the newcomer");
        joining.compare("the newcomer joins");
    }

    static void syncBoth(Script s, String round, Member leader, Member follower) {
        var waiting = s.start(follower.sync());
        s.compare("the leader syncs " + round, leader.sync(leader, follower));
        waiting.compare("the follower syncs " + round);
    }

    @Scenario({JOIN_GROUP, SYNC_GROUP, HEARTBEAT, LEAVE_GROUP})
    static void twoMembersComeAndGo(Script s) {
        String group = s.name("g");
        Member a = Member.dynamic(s, group, "a").offering("sticky", "range").settleAlone();
        Member b = Member.dynamic(s, group, "b").offering("range", "other");
        s.compare("heartbeat while stable", a.heartbeat());
        s.compare("sync repeated", a.sync());

        var joining = b.startJoin();
        awaitGroup(s, group, "PreparingRebalance", 2);
        s.compare("heartbeat while preparing", a.heartbeat());
        s.compare("sync while preparing", a.sync());
        a.startJoin().compare("a rejoins");
        joining.compare("b joins");
        s.compare("heartbeat while completing", b.heartbeat());
        b.startJoin().compare("b repeats its join while completing");
        a.startJoin().compare("a repeats its join while completing");
        syncBoth(s, "first", a, b);
        b.startJoin().compare("b repeats its join while stable");
        s.compare("still stable", describe(group));

        s.compare("the leader leaves", a.leave());
        s.compare("it leaves again", a.leave());
        s.compare("its heartbeat", a.heartbeat());
        s.compare("b is told", b.heartbeat());
        b.startJoin().compare("b leads");
        s.compare("b assigns itself nothing", b.sync());
        s.compare("b leaves", b.leave());
        s.compare("empty", describe(group));
        s.compare("heartbeat to an empty group", b.heartbeat());
        s.compare("sync with an empty group", b.sync());
        Member.dynamic(s, group, "c").joiningWith("protocolType: 'connect'").settleAlone();
    }

    @Scenario({JOIN_GROUP, SYNC_GROUP, HEARTBEAT, LEAVE_GROUP})
    static void rejoiningStartsARound(Script s) {
        String group = s.name("g");
        Member a = Member.dynamic(s, group, "a").settleAlone();
        Member b = Member.dynamic(s, group, "b");
        admit(s, group, a, b);
        syncBoth(s, "first", a, b);

        var changed = b.joiningWith("protocols: [{name: 'range', metadata: 'owns less'}]")
                .startJoin();
        awaitGroup(s, group, "PreparingRebalance", 2);
        a.startJoin().compare("a rejoins for the changed metadata");
        changed.compare("b joins with changed metadata");
        syncBoth(s, "second", a, b);

        var leading = a.startJoin();
        awaitGroup(s, group, "PreparingRebalance", 2);
        b.startJoin().compare("b rejoins for the leader");
        leading.compare("the leader joins unchanged");

        var held = s.start(b.sync());
        s.compare("the leader leaves without syncing", a.leave());
        held.compare("the held sync");
    }

    @Scenario(JOIN_GROUP)
    static void refusedJoins(Script s) {
        String group = s.name("g");
        Request join = Member.dynamic(s, group, "x").join();
        s.compare("empty group id", join.with("groupId: ''"));
        s.compare("session too short", join.with("sessionTimeoutMs: 5999"));
        s.compare("session too long", join.with("sessionTimeoutMs: 1800001"));
        s.compare("unknown member of a missing group", join.with("memberId: 'stranger'"));
        s.compare("no protocols", join.with("protocols: []"));
        s.compare("no protocol type", join.with("protocolType: ''"));
        s.compare("after the refusals", describe(group));

        Member a = Member.dynamic(s, group, "a").settleAlone();
        s.compare("unknown member", join.with("memberId: 'stranger'"));
        s.compare("another protocol type", join.with("protocolType: 'connect'"));
        s.compare("no protocol in common", join.with("protocols: [{name: 'other'}]"));
        s.compare("a member changes its protocol type", a.join().with("protocolType: 'connect'"));
        s.compare("a member changes to another protocol", a.join().with("protocols: [{name: 'other'}]"));
        s.compare("undisturbed", a.heartbeat());
    }

    @Scenario({SYNC_GROUP, HEARTBEAT})
    static void refusedSyncsAndHeartbeats(Script s) {
        Member a = Member.dynamic(s, s.name("g"), "a");
        a.startJoin().compare("a joins");
        BiConsumer<String, String> both = (label, change) -> {
            s.compare("sync, " + label, a.sync(a).with(change));
            s.compare("heartbeat, " + label, a.heartbeat().with(change));
        };
        both.accept("empty group id", "groupId: ''");
        both.accept("missing group", "groupId: 'never-created'");
        both.accept("unknown member", "memberId: 'stranger'");
        both.accept("no member id", "memberId: ''");
        both.accept("older generation", "generationId: 0");
        both.accept("newer generation", "generationId: 2");
        both.accept("unknown member and generation", "memberId: 'stranger', generationId: 2");
        if (s.version() >= 5) {
            s.compare("another protocol type", a.sync(a).with("protocolType: 'connect'"));
            s.compare("no protocol", a.sync(a).with("protocolName: null"));
            s.compare("another protocol", a.sync(a).with("protocolName: 'other'"));
        }
        s.compare(
                "an assignment for a stranger",
                a.sync().with("assignments: [{memberId: 'stranger', assignment: 'x'}]"));
    }

    @Scenario(LEAVE_GROUP)
    static void leaving(Script s) {
        String group = s.name("g");
        Member a = Member.dynamic(s, group, "a").settleAlone();
        s.compare("empty group id", a.leave().with("groupId: ''"));
        s.compare("missing group", a.leave().with("groupId: 'never-created'"));
        s.compare("no member id", Member.dynamic(s, group, "x").leave());

        Member b = Member.dynamic(s, group, "b");
        var joining = b.startJoin();
        awaitGroup(s, group, "PreparingRebalance", 2);
        s.compare("a member leaves while its join is held", b.leave());
        joining.compare("the held join");

        Request asking = Member.dynamic(s, group, "c").join();
        String promised = s.compare("c asks for an id", asking).text("/memberId");
        String one = s.version() < 3 ? "memberId: ?" : "members: [{memberId: ?}]";
        s.compare("c leaves before it joins", a.leave().with(one, promised));
        s.compare("c joins after all", asking.with("memberId: ?", promised));
        if (s.version() >= 3) {
            s.compare("nobody", a.leave().with("members: []"));
            s.compare("several", a.leave().with("members: [{memberId: 'stranger'}, {memberId: ?}]", a.id()));
        }
    }

    @Scenario(value = JOIN_GROUP, newestOnly = true)
    static void theMajorityChoosesTheProtocol(Script s) {
        String group = s.name("g");
        Member a = Member.dynamic(s, group, "a").offering("range", "sticky").settleAlone();
        var b = Member.dynamic(s, group, "b").offering("sticky", "range").startJoin();
        var c = Member.dynamic(s, group, "c").offering("own", "sticky", "range").startJoin();
        awaitGroup(s, group, "PreparingRebalance", 3);
        a.startJoin().compare("a");
        b.compare("b");
        c.compare("c");
    }

    @Scenario(value = JOIN_GROUP, newestOnly = true)
    static void aMemberThatNeverSyncsExpires(Script s) {
        String group = s.name("g");
        Member a = Member.dynamic(s, group, "a").joiningWith("rebalanceTimeoutMs: 2000");
        a.startJoin().compare("a joins");
        awaitGroup(s, group, "Empty", 0);
        s.compare("its late sync", a.sync(a));
    }

    @Scenario(value = JOIN_GROUP, newestOnly = true)
    static void aSilentMemberExpires(Script s) {
        String group = s.name("g");
        Member a = Member.dynamic(s, group, "a").joiningWith("sessionTimeoutMs: 6000");
        a.startJoin().compare("a joins");
        awaitGroup(s, group, "Empty", 0);
        s.compare("its heartbeat", a.heartbeat());
        s.compare("its join", a.join());
        Member.dynamic(s, group, "b").settleAlone();
    }
}
