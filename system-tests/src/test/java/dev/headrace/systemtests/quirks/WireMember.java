package dev.headrace.systemtests.quirks;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.systemtests.fixtures.Patience;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.WireClient;
import java.util.Map;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;

/** A member of a classic group on a connection of its own. Sending and awaiting are apart, since a broker holds replies. */
final class WireMember implements AutoCloseable {
    private static final int PATIENT_MS = (int) Patience.LIMIT.toMillis();

    private final WireClient wire;
    private final String group;
    private final JoinGroupRequestData join;
    private WireClient.Sent pending;
    private int generation;

    WireMember(Broker broker, String group) {
        this.group = group;
        wire = new WireClient(broker.address(), "same-client-id", Patience.LIMIT);
        join = new JoinGroupRequestData()
                .setGroupId(group)
                .setProtocolType("opaque")
                .setSessionTimeoutMs(PATIENT_MS)
                .setRebalanceTimeoutMs(PATIENT_MS);
        offering("metadata", "range");
    }

    /** Bytes that are neither UTF-8 nor a consumer's subscription, so only a broker that relays them blindly passes. */
    static byte[] opaque(String text) {
        return ("\u00ff\0" + text).getBytes(ISO_8859_1);
    }

    /** The metadata of each protocol is {@code metadata/protocol}. */
    WireMember offering(String metadata, String... protocols) {
        var offered = new JoinGroupRequestData.JoinGroupRequestProtocolCollection();
        for (String name : protocols) {
            offered.add(new JoinGroupRequestProtocol().setName(name).setMetadata(opaque(metadata + "/" + name)));
        }
        join.setProtocols(offered);
        return this;
    }

    WireMember withRebalanceTimeoutMs(int timeoutMs) {
        join.setRebalanceTimeoutMs(timeoutMs);
        return this;
    }

    String id() {
        return join.memberId();
    }

    /** From version 4 on, a new member first fetches its id (KIP-394). */
    WireMember sendJoin(int version) {
        if (id().isEmpty() && version >= 4) {
            var refusal = wire.call(join, version, JoinGroupResponseData.class);
            assertThat(Errors.forCode(refusal.errorCode())).isEqualTo(Errors.MEMBER_ID_REQUIRED);
            join.setMemberId(refusal.memberId());
        }
        pending = wire.send(join, version);
        return this;
    }

    WireMember sendJoin() {
        return sendJoin(9);
    }

    JoinGroupResponseData awaitJoin() {
        var reply = (JoinGroupResponseData) wire.receive(pending);
        assertThat(Errors.forCode(reply.errorCode())).isEqualTo(Errors.NONE);
        join.setMemberId(reply.memberId());
        generation = reply.generationId();
        return reply;
    }

    WireMember sendSync(Map<WireMember, String> assignments) {
        var sync =
                new SyncGroupRequestData().setGroupId(group).setMemberId(id()).setGenerationId(generation);
        assignments.forEach((member, assignment) -> sync.assignments()
                .add(new SyncGroupRequestAssignment().setMemberId(member.id()).setAssignment(opaque(assignment))));
        pending = wire.send(sync, 3);
        return this;
    }

    byte[] awaitSync() {
        var reply = (SyncGroupResponseData) wire.receive(pending);
        assertThat(Errors.forCode(reply.errorCode())).isEqualTo(Errors.NONE);
        return reply.assignment();
    }

    Errors heartbeat() {
        var request =
                new HeartbeatRequestData().setGroupId(group).setMemberId(id()).setGenerationId(generation);
        return Errors.forCode(wire.call(request, 4, HeartbeatResponseData.class).errorCode());
    }

    void awaitRebalance() {
        eventually("a heartbeat announces a rebalance").until(() -> heartbeat() == Errors.REBALANCE_IN_PROGRESS);
    }

    @Override
    public void close() {
        wire.close();
    }
}
