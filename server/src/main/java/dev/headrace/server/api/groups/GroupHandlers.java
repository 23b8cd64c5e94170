package dev.headrace.server.api.groups;

import dev.headrace.cluster.audit.Audit;
import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.transaction.Enroller;
import dev.headrace.server.api.Call;
import dev.headrace.server.api.Handler;
import java.util.List;

/** The handlers of this package. */
public final class GroupHandlers {
    private GroupHandlers() {}

    public static List<Handler<?, ?>> all(GroupCoordinator coordinator, Enroller enroller, Audit audit) {
        return List.of(
                new JoinGroupHandler(coordinator),
                new SyncGroupHandler(coordinator),
                new HeartbeatHandler(coordinator),
                new LeaveGroupHandler(coordinator),
                new ConsumerGroupHeartbeatHandler(coordinator.consumerGroups()),
                new ConsumerGroupDescribeHandler(coordinator.consumerGroups()),
                new OffsetCommitHandler(coordinator),
                new TxnOffsetCommitHandler(coordinator, enroller),
                new OffsetFetchHandler(coordinator),
                new OffsetDeleteHandler(coordinator, audit),
                new ListGroupsHandler(coordinator),
                new DescribeGroupsHandler(coordinator),
                new DeleteGroupsHandler(coordinator, audit));
    }

    /** The same for a member's requests to its coordinator and to partitions' leaders. */
    public static ClientIdentity clientOf(Call call) {
        return new ClientIdentity(
                call.clientId(),
                call.caller().address().toString(),
                call.caller().principal().toString());
    }
}
