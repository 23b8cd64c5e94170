package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Fields.fields;
import static dev.headrace.systemtests.differential.OffsetScenarios.commit;
import static dev.headrace.systemtests.differential.OffsetScenarios.fetchOffsets;
import static dev.headrace.systemtests.differential.OffsetScenarios.offset;
import static dev.headrace.systemtests.differential.Request.request;
import static dev.headrace.systemtests.differential.ServerAssignedScenarios.describe;
import static org.apache.kafka.common.protocol.ApiKeys.CONSUMER_GROUP_HEARTBEAT;
import static org.apache.kafka.common.protocol.ApiKeys.DELETE_GROUPS;
import static org.apache.kafka.common.protocol.ApiKeys.DESCRIBE_GROUPS;
import static org.apache.kafka.common.protocol.ApiKeys.LEAVE_GROUP;
import static org.apache.kafka.common.protocol.ApiKeys.LIST_GROUPS;
import static org.apache.kafka.common.protocol.ApiKeys.OFFSET_COMMIT;
import static org.apache.kafka.common.protocol.ApiKeys.OFFSET_DELETE;
import static org.apache.kafka.common.protocol.ApiKeys.OFFSET_FETCH;

import dev.headrace.systemtests.differential.ServerAssignedScenarios.Pair;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;

/** The other group APIs on a server-assigned group, and groups that change their kind. */
final class GroupKindScenarios {
    private static final String EPOCH = "generationIdOrMemberEpoch: ?";

    private GroupKindScenarios() {}

    @Scenario(value = OFFSET_COMMIT, from = 8)
    static void commits(Script s) {
        Pair pair = Pair.of(s).settle();
        Heartbeater a = pair.a();
        Request outsider = commit(pair.group(), pair.kept(), offset(1, 9));
        s.compare("by a member", a.commit(pair.kept(), 1));
        s.compare("of another's partition", a.commit(pair.moved(), 2));
        s.compare("at an older epoch, held since", a.commit(pair.kept(), 3).with(EPOCH, a.epoch() - 1));
        s.compare("at an older epoch, given up since", a.commit(pair.moved(), 4).with(EPOCH, a.epoch() - 1));
        s.compare("before it was given", pair.b().commit(pair.moved(), 5).with(EPOCH, a.epoch() - 1));
        s.compare("at a later epoch", a.commit(pair.kept(), 6).with(EPOCH, a.epoch() + 1));
        s.compare("with no epoch", a.commit(pair.kept(), 7).with(EPOCH, -1));
        s.compare("by a stranger", a.commit(pair.kept(), 8).with("memberId: 'stranger'"));
        s.compare("from outside", outsider);
        s.prepare(a.at(-1));
        s.compare("after leaving", a.commit(pair.kept(), 10));
        s.prepare(pair.b().at(-1));
        s.compare("from outside, once empty", outsider);
        s.compare("stored", OffsetScenarios.fetchTopics(s, pair.group(), null));
    }

    @Scenario(value = OFFSET_FETCH, from = 9)
    static void fetches(Script s) {
        String group = s.name("g");
        Topic topic = s.createTopic("t", 1);
        var a = new Heartbeater(s, group, "a", topic).joins();
        s.prepare(a.commit(topic, 5));
        s.compare("from outside", fetchOffsets(s, group, topic, 0));
        for (String member : List.of("a", "stranger", "")) {
            for (int epoch : List.of(-1, a.epoch() - 1, a.epoch(), a.epoch() + 1)) {
                Fields asking = fields("groupId: ?, topics: null, memberId: ?, memberEpoch: ?", group, member, epoch);
                s.compare("as '" + member + "' at " + epoch, request(OFFSET_FETCH, "groups: [?]", asking));
            }
        }
    }

    @Scenario(value = LIST_GROUPS, from = 3)
    static void listing(Script s) {
        Pair pair = Pair.of(s);
        pair.a().joins();
        pair.b().joins();
        new Heartbeater(s, s.name("stable"), "c", pair.kept()).joins();
        s.prepare(new Heartbeater(s, s.name("empty"), "d", pair.kept()).joins().at(-1));
        Member.dynamic(s, s.name("classic"), "e").settleAlone();
        s.compareListing("all", request(LIST_GROUPS, ""));
        if (s.version() >= 5) {
            for (String filter : List.of(
                    "statesFilter: ['reconciling']",
                    "statesFilter: ['Stable', 'Empty']",
                    "typesFilter: ['Consumer']",
                    "typesFilter: ['classic']",
                    "typesFilter: ['consumer'], statesFilter: ['stable']")) {
                s.compareListing(filter, request(LIST_GROUPS, filter));
            }
        }
    }

    @Scenario(value = DESCRIBE_GROUPS, from = 5)
    static void classicDescription(Script s) {
        new Heartbeater(s, s.name("g"), "a", s.createTopic("t", 1)).joins();
        s.compare("described", GroupAdminScenarios.describe(s.name("g")));
    }

    @Scenario(
            value = {DELETE_GROUPS, OFFSET_DELETE},
            newestOnly = true)
    static void deletion(Script s) {
        String group = s.name("g");
        Topic read = s.createTopic("read", 1);
        Topic unread = s.createTopic("unread", 1);
        var a = new Heartbeater(s, group, "a", read).joins();
        s.prepare(a.commit(read, 1));
        s.prepare(a.commit(unread, 2));
        s.compare("offsets of a subscribed topic", OffsetScenarios.delete(group, read, 0));
        s.compare("offsets of another", OffsetScenarios.delete(group, unread, 0));
        s.compare("what is left", OffsetScenarios.fetchTopics(s, group, null));
        s.compare("with a member", GroupAdminScenarios.delete(group));
        s.prepare(a.at(-1));
        s.compare("empty", GroupAdminScenarios.delete(group));
        s.compare("described", describe(group));
        s.compare("its offsets", fetchOffsets(s, group, read, 0));
        s.compare("a heartbeats", a.heartbeat());
        a.joins("starts it anew");
    }

    /** This is how the admin client removes members. */
    @Scenario(value = LEAVE_GROUP, newestOnly = true)
    static void removal(Script s) {
        Pair pair = Pair.of(s);
        pair.b().joiningWith("instanceId: 'two'");
        pair.settle();
        Request leave = request(LEAVE_GROUP, "groupId: ?", pair.group());
        s.compare("strangers", leave.with("members: [{memberId: 'stranger'}, {groupInstanceId: 'unknown'}]"));
        s.compare("another's instance", leave.with("members: [{memberId: 'a', groupInstanceId: 'two'}]"));
        s.compare("unharmed", describe(pair.group()));
        s.compare("by instance", leave.with("members: [{groupInstanceId: 'two'}]"));
        s.compare("b heartbeats", pair.b().heartbeat());
        pair.a().awaitShare(4);
        s.compare("one left", describe(pair.group()));
        s.compare("by member id", leave.with("members: [{memberId: 'a'}]"));
        s.compare("none left", describe(pair.group()));
    }

    @Scenario(value = CONSUMER_GROUP_HEARTBEAT, newestOnly = true)
    static void emptyGroupChangesKind(Script s) {
        String group = s.name("g");
        Topic topic = s.createTopic("t", 1);
        Member classic = Member.dynamic(s, group, "a").settleAlone();
        s.prepare(classic.commit(topic, 5));
        var b = new Heartbeater(s, group, "b", topic);
        s.compare("joins a group of another protocol", b.join());
        s.compare("heartbeats in it", b.at(1));
        s.compare("leaves it", b.at(-1));
        s.prepare(classic.leave());
        b.joins();
        s.compare("offsets are kept", fetchOffsets(s, group, topic, 0));
        s.compare("a heartbeats", classic.heartbeat());
        s.compare("a syncs", classic.sync());
        s.compare(
                "another protocol joins",
                Member.withInstanceId(s, group, "c", "three").join());
        s.prepare(b.at(-1));
        Member.dynamic(s, group, "d").settleAlone();
        s.compare("classic again", GroupAdminScenarios.describe(group));
        s.compare("offsets are still kept", fetchOffsets(s, group, topic, 0));
    }

    @Scenario(value = CONSUMER_GROUP_HEARTBEAT, newestOnly = true)
    static void liveGroupChangesKindAndBack(Script s) {
        Pair pair = Pair.of(s);
        String group = pair.group();
        Member old = holding(Member.dynamic(s, group, "old"), pair, pair.kept(), pair.moved());
        old.startJoin().compare("old joins");
        var all = new Assignment(partitionsOf(pair.kept(), pair.moved()));
        byte[] assignment = Utils.toArray(ConsumerProtocol.serializeAssignment(all));
        s.prepare(old.sync().with("assignments: [{memberId: ?, assignment: ?}]", old.id(), assignment));

        Heartbeater b = pair.b().joins();
        s.compare("mixed", describe(group));
        s.compare("old hears of it", old.heartbeat());
        s.compare("old commits", old.commit(pair.kept(), 1));
        s.compare(
                "old commits at another generation", old.commit(pair.kept(), 2).with(EPOCH, 7));
        s.compare("old heartbeats at another generation", old.heartbeat().with("generationId: 7"));
        holding(old, pair).startJoin().compare("old rejoins, having given up all");
        s.compare("old syncs", old.sync());
        s.compare("old is settled", old.heartbeat());
        b.compare("takes over", b.heartbeat());
        s.compare("mixed and stable", describe(group));

        b.compare("leaves", b.at(-1));
        s.compare("no longer server-assigned", describe(group));
        s.compare("old hears of that", old.heartbeat());
        holding(old, pair, pair.kept()).startJoin().compare("old leads again");
        s.compare("its offset", fetchOffsets(s, group, pair.kept(), 0));
    }

    /** Makes it a consumer of both topics, which says that it holds these. */
    private static Member holding(Member member, Pair pair, Topic... held) {
        var subscription = new Subscription(Heartbeater.names(pair.kept(), pair.moved()), null, partitionsOf(held));
        return member.joiningWith("protocolType: 'consumer', protocols: [{name: 'range', metadata: ?}]", (Object)
                Utils.toArray(ConsumerProtocol.serializeSubscription(subscription)));
    }

    private static List<TopicPartition> partitionsOf(Topic... topics) {
        return Stream.of(topics)
                .flatMap(topic -> Stream.of(0, 1).map(index -> new TopicPartition(topic.name(), index)))
                .toList();
    }
}
