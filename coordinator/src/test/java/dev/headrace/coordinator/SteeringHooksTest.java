package dev.headrace.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.group.Holder;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.steer.Seek;
import dev.headrace.protocol.PartitionId;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.MessageUtil;
import org.junit.jupiter.api.Test;

/** What every kind of group offers to those who steer it. */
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
    void aMemberThatRejoinedByItselfCommitsOnlyOnceTheSeekHasBeenRead() {
        var first = new PartitionId(scenario.cluster.topic("orders").id(), 0);
        var second = new PartitionId(first.topicId(), 1);
        Beater member = scenario.beater("modern").beat();
        scenario.answer(scenario.coordinator.call(
                GroupScenario.GROUP,
                host -> Seek.decide(host, GroupScenario.GROUP, Map.of(first, 1L, second, 1L), false)));
        member.beat().beat();

        assertThat(member.commit(first, member.epoch)).isEqualTo(Errors.STALE_MEMBER_EPOCH);
        assertThat(scenario.committed("orders")).isEqualTo(1);
        assertThat(member.commit(first, member.epoch)).isEqualTo(Errors.NONE);

        assertThat(member.commit(second, member.epoch)).isEqualTo(Errors.STALE_MEMBER_EPOCH);
        scenario.advanceMs(Beater.REBALANCE_MS);
        assertThat(member.commit(second, member.epoch))
                .as("it keeps its offsets itself")
                .isEqualTo(Errors.NONE);
    }

    @Test
    void anEndedMemberCommitsNothingWhileItsGroupTurnsClassic() {
        Beater member = scenario.beater("modern").beat();
        PartitionId partition = member.owned.iterator().next();
        scenario.endMemberships();

        new ClassicConsumer(scenario, a, false).step();

        assertThat(scenario.kindAndState()).isEqualTo("classic Empty");
        assertThat(member.commit(partition, -1)).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void thoseWhoWaitToJoinAreTurnedAwayToo() {
        a.join();

        scenario.endMemberships();

        assertThat(a.joinError()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
        assertThat(scenario.state()).isEqualTo("Empty");
    }
}
