package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Fields.fields;
import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.protocol.ApiKeys.CONSUMER_GROUP_HEARTBEAT;

import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/** One member of a server-assigned group: it remembers its epoch and what it was last given. */
final class Heartbeater {
    private final Script script;
    private final String group;
    private final String name;
    private Request join;
    private String id;
    private int epoch;
    private List<Fields> given = List.of();

    Heartbeater(Script script, String group, String name, Topic... topics) {
        this.script = script;
        this.group = group;
        this.name = name;
        id = name;
        join = request(
                CONSUMER_GROUP_HEARTBEAT,
                "groupId: ?, rebalanceTimeoutMs: 600000, subscribedTopicNames: ?, topicPartitions: []",
                group,
                names(topics));
    }

    static List<String> names(Topic... topics) {
        return Stream.of(topics).map(Topic::name).toList();
    }

    static Fields partitions(Topic topic, Integer... indexes) {
        return fields("topicId: ?, partitions: ?", topic.id(), List.of(indexes));
    }

    Heartbeater joiningWith(String template, Object... arguments) {
        join = join.with(template, arguments);
        return this;
    }

    /** Leaves the choice of its id to the broker, as only version 0 may. */
    Heartbeater nameless() {
        id = "";
        return this;
    }

    int epoch() {
        return epoch;
    }

    Request join() {
        return join.with("memberId: ?", id);
    }

    /** A heartbeat that says nothing new. */
    Request heartbeat() {
        return at(epoch);
    }

    Request at(int otherEpoch) {
        return request(CONSUMER_GROUP_HEARTBEAT, "groupId: ?, memberId: ?, memberEpoch: ?", group, id, otherEpoch);
    }

    /** Says that it holds just what it was last given. */
    Request acknowledge() {
        return heartbeat().with("topicPartitions: ?", given);
    }

    Request commit(Topic topic, long offset) {
        return OffsetScenarios.commit(group, topic, OffsetScenarios.offset(0, offset))
                .with("memberId: ?, generationIdOrMemberEpoch: ?", id, epoch);
    }

    Heartbeater joins() {
        return joins("joins");
    }

    /** Whether the first reply has the new assignment depends on timing, so that to a later, full request is compared. */
    Heartbeater joins(String label) {
        send(join()).awaitAssignment();
        // Like every real client it acknowledges, for Headrace takes nothing back before that.
        return compare(label, join().with("memberEpoch: ?", epoch)).send(acknowledge());
    }

    /** Changes its description, while it holds what it did. The reply is compared as in {@link #joins}. */
    Heartbeater changes(String label, String template, Object... arguments) {
        List<Fields> held = given;
        send(acknowledge().with(template, arguments)).awaitAssignment();
        joiningWith(template, arguments);
        return compare(label, join().with("memberEpoch: ?, topicPartitions: ?", epoch, held));
    }

    private void awaitAssignment() {
        script.await(
                ServerAssignedScenarios.describe(group),
                reply -> reply.number("/groups/0/groupEpoch") == reply.number("/groups/0/assignmentEpoch"));
    }

    /** Sends a heartbeat that must succeed, and learns from the reply. */
    Heartbeater send(Request heartbeat) {
        return learn(script.prepare(heartbeat));
    }

    /** Compares the reply to one of its heartbeats, and learns from it. */
    Heartbeater compare(String label, Request heartbeat) {
        return learn(script.compare(name + " " + label, heartbeat));
    }

    /** Acknowledges until it is given this many partitions, for a change that a broker hears of in its own time. */
    Heartbeater awaitShare(int partitionCount) {
        script.await(
                this::acknowledge,
                reply -> learn(reply).given.stream()
                                .mapToInt(topic -> ((List<?>) topic.values().get("partitions")).size())
                                .sum()
                        == partitionCount);
        return send(acknowledge());
    }

    private Heartbeater learn(Reply reply) {
        if (!reply.succeeded()) {
            return this;
        }
        if (id.isEmpty()) {
            id = reply.text("/memberId");
            script.nameMember(id, name);
        }
        epoch = (int) reply.number("/memberEpoch");
        if (reply.json().hasNonNull("assignment")) {
            given = reply.json()
                    .at("/assignment/topicPartitions")
                    .valueStream()
                    .map(topic -> fields(
                            "topicId: ?, partitions: ?",
                            Uuid.fromString(topic.get("topicId").asText()),
                            topic.get("partitions")
                                    .valueStream()
                                    .map(index -> index.asInt())
                                    .toList()))
                    .toList();
        }
        return this;
    }
}
