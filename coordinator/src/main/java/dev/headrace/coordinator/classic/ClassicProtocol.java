package dev.headrace.coordinator.classic;

import dev.headrace.coordinator.runtime.Reply;
import java.util.List;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;

/** A group that can have members that use JoinGroup, SyncGroup and Heartbeat. */
public interface ClassicProtocol {
    void join(Join join, Reply<JoinGroupResponseData> reply);

    void sync(SyncGroupRequestData request, Reply<SyncGroupResponseData> reply);

    Errors heartbeat(HeartbeatRequestData request);

    /** Returns an error for each of the members, in order. */
    List<Errors> leave(List<MemberIdentity> members);
}
