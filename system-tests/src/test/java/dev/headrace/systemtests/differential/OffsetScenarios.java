package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Fields.fields;
import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.protocol.ApiKeys.OFFSET_COMMIT;
import static org.apache.kafka.common.protocol.ApiKeys.OFFSET_DELETE;
import static org.apache.kafka.common.protocol.ApiKeys.OFFSET_FETCH;

import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.utils.Utils;

/** OffsetCommit, OffsetFetch and OffsetDelete. */
final class OffsetScenarios {
    private OffsetScenarios() {}

    static Fields offset(int partition, long offset) {
        return fields("partitionIndex: ?, committedOffset: ?", partition, offset);
    }

    static Request commit(String group, Topic topic, Fields... offsets) {
        return request(
                OFFSET_COMMIT, "groupId: ?, topics: [{topic: ?, partitions: ?}]", group, topic, List.of(offsets));
    }

    static Request fetchOffsets(Script s, String group, Topic topic, Integer... partitions) {
        return fetchTopics(s, group, List.of(fields("topic: ?, partitionIndexes: ?", topic, List.of(partitions))));
    }

    /** Null asks for every topic. */
    static Request fetchTopics(Script s, String group, List<Fields> topics) {
        String template = "groupId: ?, topics: ?";
        return request(
                OFFSET_FETCH, s.version(OFFSET_FETCH) < 8 ? template : "groups: [{" + template + "}]", group, topics);
    }

    @Scenario(OFFSET_COMMIT)
    static void commitsWithoutMembership(Script s) {
        String group = s.name("g");
        Topic topic = s.createTopic("t", 4);
        String metadata = "committedMetadata: ?";
        s.compare(
                "as a member of a missing group",
                commit(group, topic, offset(0, 1)).with("generationIdOrMemberEpoch: 1, memberId: 'stranger'"));
        s.compare("missing topic", commit(group, Topic.MISSING, offset(0, 1)));
        s.compare("illegal topic", commit(group, Topic.ILLEGAL, offset(0, 1)));
        s.compare("no partitions", commit(group, topic));
        s.compare("no topics", commit(group, topic).with("topics: []"));
        s.compare("no group yet", GroupAdminScenarios.describe(group));
        s.compare(
                "good and bad",
                commit(
                        group,
                        topic,
                        offset(0, 5).with("committedLeaderEpoch: 3, committedMetadata: 'é'"),
                        offset(1, -7).with(metadata, (Object) null),
                        offset(2, 7).with(metadata, "m".repeat(4097)),
                        offset(3, Long.MAX_VALUE).with(metadata, "m".repeat(4096)),
                        offset(4, 1),
                        offset(-1, 1)));
        s.compare("stored", fetchTopics(s, group, null));
        s.compare("one partition twice", commit(group, topic, offset(0, 9), offset(0, 2)));
        s.compare("with a retention", commit(group, topic, offset(1, 3)).with("retentionTimeMs: 86400000"));
        s.compare("with a member id", commit(group, topic, offset(2, 4)).with("memberId: 'stranger'"));
        s.compare("with a generation", commit(group, topic, offset(3, 4)).with("generationIdOrMemberEpoch: 0"));
        s.compare("overwritten", fetchOffsets(s, group, topic, 0, 1, 2));
    }

    @Scenario(value = OFFSET_COMMIT, newestOnly = true, alone = true)
    static void theEmptyGroupId(Script s) {
        Topic topic = s.createTopic("t", 1);
        s.compare("commit", commit("", topic, offset(0, 5)));
        s.compare("fetch", fetchOffsets(s, "", topic, 0));
        s.compare("describe", GroupAdminScenarios.describe(""));
        s.compare("delete", GroupAdminScenarios.delete(""));
    }

    @Scenario(OFFSET_COMMIT)
    static void commitsByMembers(Script s) {
        String group = s.name("g");
        Topic topic = s.createTopic("t", 1);
        Member a = Member.dynamic(s, group, "a");
        a.startJoin().compare("a joins");
        s.compare("while completing", a.commit(topic, 1));
        s.prepare(a.sync(a));
        s.compare("while stable", a.commit(topic, 2));
        s.compare("older generation", a.commit(topic, 3).with("generationIdOrMemberEpoch: 0"));
        s.compare("newer generation", a.commit(topic, 3).with("generationIdOrMemberEpoch: 2"));
        s.compare("no generation", a.commit(topic, 3).with("generationIdOrMemberEpoch: -1"));
        s.compare("unknown member", a.commit(topic, 3).with("memberId: 'stranger'"));
        s.compare("from outside", commit(group, topic, offset(0, 3)));
        s.compare("stored", fetchOffsets(s, group, topic, 0));
        Member b = Member.dynamic(s, group, "b");
        var joining = b.startJoin();
        GroupAdminScenarios.awaitGroup(s, group, "PreparingRebalance", 2);
        s.compare("while preparing", a.commit(topic, 4));
        s.prepare(a.leave());
        joining.compare("b joins");
        s.prepare(b.leave());
        s.compare("after leaving", b.commit(topic, 5));
        s.compare("kept", fetchOffsets(s, group, topic, 0));
        s.compare("from outside once empty", commit(group, topic, offset(0, 6)));
    }

    @Scenario(OFFSET_FETCH)
    static void fetches(Script s) {
        String group = s.name("g");
        Topic topic = s.createTopic("t", 2);
        Topic other = s.createTopic("other", 1);
        s.compare("missing group", fetchOffsets(s, group, topic, 0, 1));
        s.prepare(commit(group, topic, offset(0, 5).with("committedLeaderEpoch: 0, committedMetadata: 'note'")));
        s.prepare(commit(group, other, offset(0, 6)));
        s.compare("some committed", fetchOffsets(s, group, topic, 1, 0, 9, -1));
        s.compare("one partition twice", fetchOffsets(s, group, topic, 0, 0));
        s.compare("missing topic", fetchOffsets(s, group, Topic.MISSING, 0));
        s.compare("illegal topic", fetchOffsets(s, group, Topic.ILLEGAL, 0));
        s.compare("no partitions", fetchOffsets(s, group, topic));
        s.compare("no topics", fetchTopics(s, group, List.of()));
        if (s.version() >= 2) {
            s.compare("all", fetchTopics(s, group, null));
            s.compare("all of a missing group", fetchTopics(s, "never-created", null));
        }
        if (s.version() >= 7) {
            s.compare("stable", fetchOffsets(s, group, topic, 0).with("requireStable: true"));
        }
        if (s.version() >= 8) {
            Fields all = fields("groupId: ?, topics: null", group);
            s.compare("two groups", request(OFFSET_FETCH, "groups: [?, ?]", all, all.with("groupId: 'never-created'")));
            s.compare("no groups", request(OFFSET_FETCH, ""));
            s.compare("as a member", request(OFFSET_FETCH, "groups: [?]", all.with("memberId: 'x', memberEpoch: 3")));
        }
    }

    @Scenario(value = OFFSET_FETCH, from = 9)
    static void offsetsGoWithTheirTopic(Script s) {
        String group = s.name("g");
        Topic topic = s.createTopic("t", 1);
        s.prepare(commit(group, topic, offset(0, 5)));
        s.prepare(commit(group, s.createTopic("kept", 1), offset(0, 6)));
        s.deleteTopic(topic);
        Topic again = s.createTopic("t", 1);
        s.await(
                fetchOffsets(s, group, again, 0),
                reply -> reply.number("/groups/0/topics/0/partitions/0/committedOffset") == -1);
        s.compare("all", fetchTopics(s, group, null));
        s.compare("the deleted topic", fetchOffsets(s, group, topic, 0));
        s.compare("commit", commit(group, topic, offset(0, 7)));
    }

    static Request delete(String group, Topic topic, int... partitions) {
        return request(
                OFFSET_DELETE,
                "groupId: ?, topics: [{topic: ?, partitions: ?}]",
                group,
                topic,
                Arrays.stream(partitions)
                        .mapToObj(index -> fields("partitionIndex: ?", index))
                        .toList());
    }

    @Scenario(OFFSET_DELETE)
    static void deletionFromAnEmptyGroup(Script s) {
        String group = s.name("g");
        Topic topic = s.createTopic("t", 3);
        s.compare("missing group", delete(group, topic, 0));
        s.compare("missing group and topic", delete(group, Topic.MISSING, 0));
        s.compare("empty group id", delete("", topic, 0));
        s.prepare(commit(group, topic, offset(0, 5), offset(1, 6)));
        s.compare("good and bad", delete(group, topic, 0, 2, 3, -1));
        s.compare("missing topic", delete(group, Topic.MISSING, 0));
        s.compare("no partitions", delete(group, topic));
        s.compare("what is left", fetchTopics(s, group, null));
    }

    @Scenario(OFFSET_DELETE)
    static void deletionFromALiveGroup(Script s) {
        Topic read = s.createTopic("read", 1);
        Topic unread = s.createTopic("unread", 1);
        byte[] subscription =
                Utils.toArray(ConsumerProtocol.serializeSubscription(new Subscription(List.of(read.name()))));
        String consumers = s.name("consumers");
        Member a = Member.dynamic(s, consumers, "a")
                .joiningWith("protocolType: 'consumer', protocols: [{name: 'range', metadata: ?}]", subscription)
                .settleAlone();
        s.prepare(a.commit(read, 1));
        s.prepare(a.commit(unread, 2));
        s.compare("subscribed", delete(consumers, read, 0));
        s.compare("not subscribed", delete(consumers, unread, 0));
        s.compare("what is left", fetchTopics(s, consumers, null));

        Member.dynamic(s, s.name("others"), "b").settleAlone();
        s.compare("another protocol type", delete(s.name("others"), unread, 0));
        Member.dynamic(s, s.name("opaque"), "c")
                .joiningWith("protocolType: 'consumer', protocols: [{name: 'range', metadata: 'x'}]")
                .settleAlone();
        s.compare("unreadable subscription", delete(s.name("opaque"), unread, 0));
    }
}
