package dev.headrace.systemtests.differential;

import static dev.headrace.systemtests.differential.Fields.fields;
import static dev.headrace.systemtests.differential.Request.request;
import static org.apache.kafka.common.protocol.ApiKeys.HEARTBEAT;
import static org.apache.kafka.common.protocol.ApiKeys.JOIN_GROUP;
import static org.apache.kafka.common.protocol.ApiKeys.LEAVE_GROUP;
import static org.apache.kafka.common.protocol.ApiKeys.SYNC_GROUP;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;

/** One member of a classic group: it remembers its id and generation, and builds its requests from them. */
final class Member {
    /** So long that no member expires unless its scenario shortens it. */
    private static final int TIMEOUT_MS = 600_000;

    private final Script script;
    private final String group;
    private final String name;
    private final String instanceId;
    private Request join;
    private String id = "";
    private int generation = -1;
    private String protocolName;

    private Member(Script script, String group, String name, String instanceId) {
        this.script = script;
        this.group = group;
        this.name = name;
        this.instanceId = instanceId;
        this.join = request(
                JOIN_GROUP,
                "groupId: ?, groupInstanceId: ?, protocolType: 'test', sessionTimeoutMs: ?, rebalanceTimeoutMs: ?",
                group,
                instanceId,
                TIMEOUT_MS,
                TIMEOUT_MS);
        offering("range");
    }

    static Member dynamic(Script script, String group, String name) {
        return new Member(script, group, name, null);
    }

    static Member withInstanceId(Script script, String group, String name, String instanceId) {
        return new Member(script, group, name, instanceId);
    }

    Member offering(String... protocols) {
        return joiningWith(
                "protocols: ?",
                Arrays.stream(protocols)
                        .map(protocol -> fields("name: ?, metadata: ?", protocol, name + " for " + protocol))
                        .toList());
    }

    Member joiningWith(String template, Object... arguments) {
        join = join.with(template, arguments);
        return this;
    }

    String id() {
        return id;
    }

    Request join() {
        return join.with("memberId: ?", id);
    }

    /** Sends JoinGroup, after asking for an id where the version needs that, and returns without the reply. */
    Joining startJoin() {
        if (id.isEmpty() && instanceId == null && script.version(JOIN_GROUP) >= 4) {
            learn(script.compare(name + " asks for an id", join()));
        }
        Script.Pending pending = script.start(join());
        return label -> learn(pending.compare(label));
    }

    /** Becomes the only member of a stable group. */
    Member settleAlone() {
        startJoin().compare(name + " joins alone");
        assertThat(script.compare(name + " syncs alone", sync(this)).succeeded())
                .as("%s settles", name)
                .isTrue();
        return this;
    }

    private void learn(Reply reply) {
        if (!reply.text("/memberId").isEmpty()) {
            id = reply.text("/memberId");
            script.nameMember(id, name);
        }
        if (reply.succeeded()) {
            generation = (int) reply.number("/generationId");
            protocolName = reply.text("/protocolName");
        }
    }

    Request sync(Member... assigned) {
        List<Fields> assignments = Arrays.stream(assigned)
                .map(member -> fields("memberId: ?, assignment: ?", member.id, member.name + " in " + generation))
                .toList();
        return identified(request(
                SYNC_GROUP,
                "protocolType: ?, protocolName: ?, assignments: ?",
                join.fields().values().get("protocolType"),
                protocolName,
                assignments));
    }

    Request heartbeat() {
        return identified(request(HEARTBEAT, ""));
    }

    Request leave() {
        Request leave = request(LEAVE_GROUP, "groupId: ?", group);
        return script.version(LEAVE_GROUP) < 3
                ? leave.with("memberId: ?", id)
                : leave.with("members: [{memberId: ?, groupInstanceId: ?, reason: 'done'}]", id, instanceId);
    }

    Request commit(Topic topic, long offset) {
        return OffsetScenarios.commit(group, topic, OffsetScenarios.offset(0, offset))
                .with("memberId: ?, groupInstanceId: ?, generationIdOrMemberEpoch: ?", id, instanceId, generation);
    }

    private Request identified(Request request) {
        return request.with(
                "groupId: ?, memberId: ?, groupInstanceId: ?, generationId: ?", group, id, instanceId, generation);
    }

    /** A JoinGroup that the coordinator may be holding. */
    interface Joining {
        void compare(String label);
    }
}
