package dev.headrace.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.group.Holder;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.PartitionId;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.MessageUtil;
import org.junit.jupiter.api.Test;

/** What every kind of group offers to those who steer it, here of a classic one. */
class SteeringHooksTest {
    private final GroupScenario scenario = new GroupScenario();
    private final Client a = scenario.client("a");
    private final Client b = scenario.staticClient("b");

    @Test
    void holdersAreReadFromTheAssignmentsThatMakeSense() {
        scenario.gather(a, b);
        var assignment = new ConsumerProtocolAssignment();
        assignment
                .assignedPartitions()
                .add(new ConsumerProtocolAssignment.TopicPartition()
                        .setTopic("orders")
                        .setPartitions(List.of(2, 99)));
        a.sync(a.syncRequest()
                .setAssignments(List.of(
                        new SyncGroupRequestAssignment().setMemberId(a.id).setAssignment(new byte[] {1}),
                        new SyncGroupRequestAssignment()
                                .setMemberId(b.id)
                                .setAssignment(MessageUtil.toVersionPrefixedBytes((short) 3, assignment)))));

        assertThat(scenario.holders())
                .containsOnly(Map.entry(
                        new PartitionId(scenario.cluster.topic("orders").id(), 2),
                        new Holder(b.id, new ClientIdentity("b", "/127.0.0.1", "User:b"))));
    }

    @Test
    void endedMembershipsCanCommitNothing() {
        scenario.stabilize(a, b);

        scenario.endMemberships();

        assertThat(scenario.state()).isEqualTo("Empty");
        assertThat(List.of(a.heartbeat(), b.heartbeat(), a.commit("orders", 1), b.commit("orders", 1)))
                .containsOnly(Errors.UNKNOWN_MEMBER_ID);
        scenario.assertLogRebuildsState();
    }

    @Test
    void thoseWhoWaitToJoinAreTurnedAwayToo() {
        a.join();

        scenario.endMemberships();

        assertThat(a.joinError()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(scenario.state()).isEqualTo("Empty");
    }
}
