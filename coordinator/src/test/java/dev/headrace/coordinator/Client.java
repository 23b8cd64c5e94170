package dev.headrace.coordinator;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.coordinator.classic.Join;
import dev.headrace.coordinator.records.ClientIdentity;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.MessageUtil;

/** A member as a test plays it. Like a real client, it remembers its id and generation from the replies. */
final class Client {
    static final int SESSION_MS = 10_000;
    static final int REBALANCE_MS = 30_000;

    private final GroupScenario scenario;
    private final String name;

    String groupId = GroupScenario.GROUP;
    String id = "";
    String instanceId;
    int generation = -1;
    short version = 9;
    int sessionMs = SESSION_MS;
    int rebalanceMs = REBALANCE_MS;
    String protocolType = "consumer";
    List<String> protocols = List.of("range");
    byte[] metadata = subscription("orders");

    /** The replies to the latest JoinGroup and SyncGroup; null while they are held. */
    JoinGroupResponseData joined;

    SyncGroupResponseData synced;

    Client(GroupScenario scenario, String name) {
        this.scenario = scenario;
        this.name = name;
    }

    static byte[] subscription(String... topics) {
        return MessageUtil.toVersionPrefixedBytes(
                (short) 3, new ConsumerProtocolSubscription().setTopics(List.of(topics)));
    }

    /** Joins, coming back with the given id if it is told to. */
    Client join() {
        joinOnce();
        return joined != null && joinError() == Errors.MEMBER_ID_REQUIRED ? joinOnce() : this;
    }

    Client joinOnce() {
        joined = null;
        var unused = sendJoin().thenAccept(this::learn);
        scenario.scheduler.runDue();
        return this;
    }

    void learn(JoinGroupResponseData reply) {
        joined = reply;
        if (joinError() == Errors.NONE || joinError() == Errors.MEMBER_ID_REQUIRED) {
            id = reply.memberId();
            generation = reply.generationId();
        }
    }

    CompletableFuture<JoinGroupResponseData> sendJoin() {
        var request = new JoinGroupRequestData()
                .setGroupId(groupId)
                .setMemberId(id)
                .setGroupInstanceId(instanceId)
                .setSessionTimeoutMs(sessionMs)
                .setRebalanceTimeoutMs(rebalanceMs)
                .setProtocolType(protocolType);
        protocols.forEach(protocol -> request.protocols()
                .add(new JoinGroupRequestProtocol().setName(protocol).setMetadata(metadata)));
        return scenario.coordinator.join(
                Join.of(request, version, new ClientIdentity(name, "/127.0.0.1", "User:" + name)));
    }

    Errors joinError() {
        return Errors.forCode(joined.errorCode());
    }

    /** A leader assigns each member the text "id@generation". */
    SyncGroupRequestData syncRequest() {
        var request = new SyncGroupRequestData()
                .setGroupId(groupId)
                .setMemberId(id)
                .setGroupInstanceId(instanceId)
                .setGenerationId(generation);
        if (joined != null) {
            joined.members()
                    .forEach(member -> request.assignments()
                            .add(new SyncGroupRequestAssignment()
                                    .setMemberId(member.memberId())
                                    .setAssignment((member.memberId() + "@" + generation).getBytes(UTF_8))));
        }
        return request;
    }

    Client sync() {
        return sync(syncRequest());
    }

    Client sync(SyncGroupRequestData request) {
        synced = null;
        var unused = scenario.coordinator.sync(request).thenAccept(reply -> synced = reply);
        scenario.scheduler.runDue();
        return this;
    }

    Errors syncError() {
        return Errors.forCode(synced.errorCode());
    }

    String assignment() {
        return new String(synced.assignment(), UTF_8);
    }

    CompletableFuture<Errors> sendHeartbeat() {
        return scenario.coordinator.heartbeat(new HeartbeatRequestData()
                .setGroupId(groupId)
                .setMemberId(id)
                .setGroupInstanceId(instanceId)
                .setGenerationId(generation));
    }

    Errors heartbeat() {
        return scenario.answer(sendHeartbeat());
    }

    MemberIdentity identity() {
        return new MemberIdentity().setMemberId(id).setGroupInstanceId(instanceId);
    }

    Errors leave() {
        return scenario.leave(identity()).get(0);
    }

    OffsetCommitRequestData commitRequest(String topic, int partition, long offset) {
        return GroupScenario.commitRequest(topic, partition, offset)
                .setGroupId(groupId)
                .setMemberId(id)
                .setGroupInstanceId(instanceId)
                .setGenerationIdOrMemberEpoch(generation);
    }

    Errors commit(String topic, long offset) {
        return scenario.commit(commitRequest(topic, 0, offset), 9).get(0);
    }
}
