package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Heartbeater.names;
import static dev.headrace.systemtests.differential.Heartbeater.partitions;
import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.protocol.ApiKeys.CONSUMER_GROUP_DESCRIBE;
import static org.apache.kafka.common.protocol.ApiKeys.CONSUMER_GROUP_HEARTBEAT;

import java.util.List;

/**
 * ConsumerGroupHeartbeat and ConsumerGroupDescribe. Assignors may choose freely among equally good assignments, so the
 * subscriptions here leave only one.
 */
final class ServerAssignedScenarios {
    private static final int LEAVE = -1;
    private static final int LEAVE_FOR_A_WHILE = -2;

    private ServerAssignedScenarios() {}

    static Request describe(String... groups) {
        return request(CONSUMER_GROUP_DESCRIBE, "groupIds: ?", List.of(groups));
    }

    /** A group in which {@code a} holds two topics, and must give up one because {@code b}, yet to join, reads it. */
    record Pair(String group, Topic kept, Topic moved, Heartbeater a, Heartbeater b) {
        static Pair of(Script s) {
            String group = s.name("g");
            Topic kept = s.createTopic("kept", 2);
            Topic moved = s.createTopic("moved", 2);
            return new Pair(
                    group,
                    kept,
                    moved,
                    new Heartbeater(s, group, "a", kept, moved),
                    new Heartbeater(s, group, "b", moved));
        }

        Pair settle() {
            a.joins();
            b.joins();
            a.compare("is told to revoke", a.heartbeat()).compare("has revoked", a.acknowledge());
            b.compare("takes over", b.heartbeat()).compare("acknowledges", b.acknowledge());
            return this;
        }
    }

    @Scenario({CONSUMER_GROUP_HEARTBEAT, CONSUMER_GROUP_DESCRIBE})
    static void handOver(Script s) {
        Pair pair = Pair.of(s);
        Heartbeater a = pair.a().joiningWith("rackId: 'east'").joins();
        s.compare("alone", describe(pair.group()));
        a.compare("acknowledges", a.acknowledge()).compare("is idle", a.heartbeat());
        a.compare(
                "says everything again",
                a.join()
                        .with(
                                "memberEpoch: ?, topicPartitions: ?",
                                a.epoch(),
                                List.of(partitions(pair.kept(), 0, 1), partitions(pair.moved(), 0, 1))));
        Heartbeater b = pair.b().joins();
        s.compare("before a hears", describe(pair.group()));
        Request holdsAll = a.acknowledge();
        a.compare("is told to revoke", a.heartbeat()).compare("is silent about it", a.heartbeat());
        a.compare("still holds all", holdsAll);
        b.compare("waits", b.heartbeat());
        s.compare("revoking", describe(pair.group()));
        a.compare("has revoked", a.acknowledge());
        s.compare("revoked", describe(pair.group()));
        b.compare("takes over", b.heartbeat());
        s.compare("stable", describe(pair.group()));
        b.compare("leaves", b.at(LEAVE));
        a.awaitShare(4);
        s.compare("after the leave", describe(pair.group()));
        a.compare("leaves", a.at(LEAVE));
        s.compare("empty", describe(pair.group()));
        a.compare("leaves again", a.at(LEAVE)).joins("comes back");
    }

    @Scenario(CONSUMER_GROUP_HEARTBEAT)
    static void badHeartbeats(Script s) {
        var a = new Heartbeater(s, s.name("g"), "a", s.createTopic("t", 1));
        for (String mistake : List.of(
                "groupId: ''",
                "groupId: ' '",
                "instanceId: ''",
                "rackId: ''",
                "rebalanceTimeoutMs: -1",
                "topicPartitions: null",
                "subscribedTopicNames: null",
                "serverAssignor: 'sticky'",
                "serverAssignor: ''",
                "memberEpoch: -3",
                "memberEpoch: -2",
                "memberEpoch: -1",
                "memberEpoch: 1",
                "memberEpoch: 1, memberId: ''",
                "memberEpoch: -1, memberId: ''")) {
            s.compare(mistake, a.join().with(mistake));
        }
        s.compare("joins with partitions", a.join().with("topicPartitions: [?]", partitions(Topic.MISSING, 0)));
        if (s.version() >= 1) {
            s.compare("no member id", a.join().with("memberId: ''"));
            s.compare("bad pattern", a.join().with("subscribedTopicRegex: '['"));
            s.compare("pattern that is not RE2", a.join().with("subscribedTopicRegex: ?", "(?=a)a"));
        }
        s.compare("no group was made", describe(s.name("g")));
        a.joins();
        s.compare("stranger", a.heartbeat().with("memberId: 'stranger'"));
        s.compare("stranger leaves", a.at(LEAVE).with("memberId: 'stranger'"));
        s.compare("unknown instance", a.heartbeat().with("instanceId: 'one'"));
        s.compare("unknown instance leaves", a.at(LEAVE_FOR_A_WHILE).with("instanceId: 'one'"));
        s.compare("unknown assignor later", a.heartbeat().with("serverAssignor: 'sticky'"));
        s.compare("unharmed", describe(s.name("g")));
    }

    @Scenario(value = CONSUMER_GROUP_HEARTBEAT, to = 0)
    static void brokerChoosesTheMemberId(Script s) {
        var a = new Heartbeater(s, s.name("g"), "a", s.createTopic("t", 1))
                .nameless()
                .joins();
        a.compare("acknowledges", a.acknowledge());
        s.compare("described", describe(s.name("g")));
    }

    @Scenario(CONSUMER_GROUP_HEARTBEAT)
    static void epochs(Script s) {
        Pair pair = Pair.of(s).settle();
        Heartbeater a = pair.a();
        Request previous = a.at(a.epoch() - 1);
        s.compare("from the future", a.at(a.epoch() + 1));
        s.compare("previous, silent about partitions", previous);
        s.compare("previous, with another's", previous.with("topicPartitions: [?]", partitions(pair.moved(), 0)));
        s.compare("previous, with its own", previous.with("topicPartitions: [?]", partitions(pair.kept(), 0, 1)));
        s.compare("previous, with none", previous.with("topicPartitions: []"));
        s.compare("current, with another's", a.heartbeat().with("topicPartitions: [?]", partitions(pair.moved(), 0)));
        a.compare("starts over", a.join());
        s.compare("described", describe(pair.group()));
    }

    @Scenario(CONSUMER_GROUP_HEARTBEAT)
    static void changesOfSubscription(Script s) {
        String group = s.name("g");
        Topic first = s.createTopic("first", 1);
        Topic second = s.createTopic("second", 2);
        var a = new Heartbeater(s, group, "a", first, Topic.MISSING, Topic.ILLEGAL, first).joins();
        s.compare("with topics that do not exist", describe(group));
        a.changes("adds a topic", "subscribedTopicNames: ?", names(first, second));
        a.changes("drops a topic", "subscribedTopicNames: ?", names(second));
        a.compare("has revoked it", a.acknowledge());
        a.changes("names an assignor", "serverAssignor: 'range'");
        a.changes("changes its timeout", "rebalanceTimeoutMs: 500000");
        s.compare("changed", describe(group));
        a.changes("drops all", "subscribedTopicNames: []");
        a.compare("has revoked all", a.acknowledge());
        s.compare("idle", describe(group));
        a.changes("changes its rack", "rackId: 'west'");
        new Heartbeater(s, s.name("of nothing"), "b").joins("joins with no topics");
    }

    @Scenario(value = CONSUMER_GROUP_HEARTBEAT, newestOnly = true)
    static void topicsComeGrowAndGo(Script s) {
        String group = s.name("g");
        var a = new Heartbeater(s, group, "a")
                .joiningWith("subscribedTopicNames: [?]", s.name("t"))
                .joins();
        Topic topic = s.createTopic("t", 1);
        a.awaitShare(1);
        s.compare("created", describe(group));
        s.prepare(TopicScenarios.grow(TopicScenarios.to(topic, 3)));
        a.awaitShare(3);
        s.compare("grown", describe(group));
        s.deleteTopic(topic);
        a.awaitShare(0);
        s.compare("deleted", describe(group));
    }

    @Scenario(value = CONSUMER_GROUP_HEARTBEAT, from = 1)
    static void patterns(Script s) {
        String group = s.name("g");
        s.createTopic("in-1", 1);
        s.createTopic("in-2", 2);
        s.createTopic("in-3-and-more", 4);
        Topic named = s.createTopic("named", 8);
        var a = new Heartbeater(s, group, "a")
                .joiningWith("subscribedTopicNames: null, subscribedTopicRegex: ?", s.name("in-\\d"));
        a.send(a.join()).awaitShare(3);
        s.compare("whole names match", describe(group));
        a.changes("adds a name", "subscribedTopicNames: ?", names(named));
        s.compare("bad pattern later", a.heartbeat().with("subscribedTopicRegex: '('"));
        a.changes("drops the pattern", "subscribedTopicRegex: ''");
        a.awaitShare(8);
        s.compare("only the name", describe(group));
    }

    @Scenario(CONSUMER_GROUP_HEARTBEAT)
    static void staticMembers(Script s) {
        Pair pair = Pair.of(s);
        Heartbeater b = pair.b().joiningWith("instanceId: 'two'");
        pair.a().joiningWith("instanceId: 'one'");
        pair.settle();
        var successor = new Heartbeater(s, pair.group(), "c", pair.moved()).joiningWith("instanceId: 'two'");
        s.compare("instance in use", successor.join());
        s.compare("another's instance", b.heartbeat().with("instanceId: 'one'"));
        s.compare("leaves as another", b.at(LEAVE_FOR_A_WHILE).with("instanceId: 'one'"));
        s.compare("b leaves for a while", b.at(LEAVE_FOR_A_WHILE).with("instanceId: 'two'"));
        s.compare("b is away", describe(pair.group()));
        s.compare("a is not disturbed", pair.a().heartbeat());
        s.compare("b heartbeats while away", b.heartbeat().with("instanceId: 'two'"));
        s.compare("b commits while away", b.commit(pair.moved(), 1));
        successor.joins();
        s.compare("replaced", describe(pair.group()));
        s.compare("b after its successor", b.heartbeat().with("instanceId: 'two'"));
        s.compare("b without its instance", b.heartbeat());
        s.compare("c leaves for good", successor.at(LEAVE).with("instanceId: 'two'"));
        pair.a().awaitShare(4);
        s.compare("gone", describe(pair.group()));
        s.compare("a repeats its join", pair.a().join());
    }

    @Scenario(value = CONSUMER_GROUP_HEARTBEAT, newestOnly = true)
    static void rangesFollowInstanceIds(Script s) {
        String group = s.name("g");
        Topic[] topics = {s.createTopic("left", 3), s.createTopic("right", 3)};
        var a = new Heartbeater(s, group, "z", topics)
                .joiningWith("serverAssignor: 'range', instanceId: 'first'")
                .joins();
        var b = new Heartbeater(s, group, "y", topics)
                .joiningWith("serverAssignor: 'range', instanceId: 'second'")
                .joins();
        a.awaitShare(4);
        b.awaitShare(2);
        s.compare("described", describe(group));
    }

    @Scenario(value = CONSUMER_GROUP_HEARTBEAT, newestOnly = true)
    static void memberThatDoesNotRevokeIsPutOut(Script s) {
        Pair pair = Pair.of(s);
        Heartbeater a = pair.a().joiningWith("rebalanceTimeoutMs: 300").joins();
        Heartbeater b = pair.b().joins();
        a.compare("is told to revoke", a.heartbeat());
        b.awaitShare(2);
        s.compare("too late", a.acknowledge());
        s.compare("described", describe(pair.group()));
    }

    @Scenario(CONSUMER_GROUP_DESCRIBE)
    static void descriptions(Script s) {
        String group = s.name("g");
        Topic topic = s.createTopic("t", 1);
        new Heartbeater(s, group, "a", topic).joins();
        Member.dynamic(s, s.name("classic"), "b").settleAlone();
        s.prepare(OffsetScenarios.commit(s.name("simple"), topic, OffsetScenarios.offset(0, 1)));
        s.compare("no groups", describe());
        s.compare("empty group id", describe(""));
        s.compare("several", describe(group, "never-created", s.name("classic"), s.name("simple"), group));
        s.compare("operations", describe(group, "never-created").with("includeAuthorizedOperations: true"));
    }
}
