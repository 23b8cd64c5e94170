package dev.headrace.coordinator.classic;

import java.util.Objects;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;

/** A classic group's state in the shape of Kafka's replies. */
final class Replies {
    private Replies() {}

    static JoinGroupResponseData joinRefused(String memberId, Errors error) {
        return new JoinGroupResponseData().setMemberId(memberId).setErrorCode(error.code());
    }

    /** The current generation. Only its leader hears of the other members. */
    static JoinGroupResponseData joined(Roster roster, String memberId) {
        Generation generation = roster.generation();
        var reply = new JoinGroupResponseData()
                .setMemberId(memberId)
                .setGenerationId(generation.id())
                .setProtocolType(generation.protocolType())
                .setProtocolName(generation.protocolName())
                .setLeader(generation.leaderId());
        if (roster.isLeader(memberId)) {
            roster.members()
                    .forEach((id, member) -> reply.members()
                            .add(new JoinGroupResponseMember()
                                    .setMemberId(id)
                                    .setGroupInstanceId(member.instanceId())
                                    .setMetadata(metadata(member, generation))));
        }
        return reply;
    }

    static SyncGroupResponseData syncRefused(Errors error) {
        return new SyncGroupResponseData().setErrorCode(error.code());
    }

    static SyncGroupResponseData synced(Roster roster, String memberId) {
        return new SyncGroupResponseData()
                .setProtocolType(roster.generation().protocolType())
                .setProtocolName(roster.generation().protocolName())
                .setAssignment(roster.assignment(memberId).get());
    }

    /** The protocol and metadata are shown only while the group is stable. An assignment shows until the next. */
    static DescribedGroup described(Roster roster) {
        Generation generation = roster.generation();
        boolean stable = generation.phase() == Phase.STABLE;
        var group = new DescribedGroup()
                .setGroupId(roster.groupId())
                .setGroupState(generation.phase().kafkaName())
                .setProtocolType(Objects.requireNonNullElse(generation.protocolType(), ""))
                .setProtocolData(stable ? generation.protocolName() : "");
        roster.members().forEach((id, member) -> {
            var described = new DescribedGroupMember()
                    .setMemberId(id)
                    .setGroupInstanceId(member.instanceId())
                    .setClientId(member.client().clientId())
                    .setClientHost(member.client().host())
                    .setMemberAssignment(roster.assignment(id).get());
            if (stable) {
                described.setMemberMetadata(metadata(member, generation));
            }
            group.members().add(described);
        });
        return group;
    }

    private static byte[] metadata(MemberProfile member, Generation generation) {
        return Objects.requireNonNull(member.metadataFor(generation.protocolName()), "a member lacks the protocol")
                .get();
    }
}
