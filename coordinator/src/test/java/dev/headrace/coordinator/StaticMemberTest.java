package dev.headrace.coordinator;

import static dev.headrace.coordinator.Client.REBALANCE_MS;
import static org.apache.kafka.common.protocol.Errors.FENCED_INSTANCE_ID;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_MEMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class StaticMemberTest {
    private final GroupScenario group = new GroupScenario();
    private final Client a = group.staticClient("a");
    private final Client b = group.staticClient("b");

    @AfterEach
    void theLogRebuildsTheState() {
        group.assertLogRebuildsState();
    }

    @Test
    void aRestartKeepsTheAssignmentWithoutARebalance() {
        group.stabilize(a, b);

        Client restarted = group.staticClient("b").joinOnce().sync();

        assertThat(restarted.id).isNotEqualTo(b.id);
        assertThat(restarted.assignment()).isEqualTo(b.assignment());
        assertThat(a.heartbeat()).isEqualTo(NONE);
    }

    @Test
    void thePredecessorGetsFencedInstanceIdEverywhereAlsoAfterAReload() {
        group.stabilize(a, b);
        group.staticClient("b").join();
        group.reload();

        assertThat(List.of(
                        b.heartbeat(),
                        b.sync().syncError(),
                        b.commit("orders", 1),
                        b.leave(),
                        b.join().joinError()))
                .containsOnly(FENCED_INSTANCE_ID);
    }

    @Test
    void aWaitingPredecessorIsFencedAtOnce() {
        group.stabilize(a, b);
        a.join();

        Client restarted = group.staticClient("a").join();
        assertThat(a.joinError()).isEqualTo(FENCED_INSTANCE_ID);
        b.join().sync();
        assertThat(b.joined.leader()).isEqualTo(restarted.id);

        group.staticClient("b").join();
        assertThat(b.syncError()).isEqualTo(FENCED_INSTANCE_ID);
        assertThat(group.state()).isEqualTo("PreparingRebalance");
    }

    @Test
    void aRestartedLeaderIsToldToSkipTheAssignment() {
        group.stabilize(a, b);

        Client restarted = group.staticClient("a").join();

        assertThat(restarted.joined.skipAssignment()).isTrue();
        assertThat(restarted.joined.leader()).isEqualTo(restarted.id);
        assertThat(restarted.joined.members()).hasSize(2);
        assertThat(restarted.sync().assignment()).isEqualTo(a.assignment());
    }

    @Test
    void anOlderRestartedLeaderIsNotToldThatItLeads() {
        group.stabilize(a, b);
        Client restarted = group.staticClient("a");
        restarted.version = 8;

        restarted.join();

        assertThat(restarted.joined.leader()).isEqualTo(a.id);
        assertThat(restarted.joined.members()).isEmpty();
        assertThat(restarted.joined.skipAssignment()).isFalse();
    }

    @Test
    void aRestartThatChangesTheChosenProtocolRebalances() {
        a.protocols = List.of("sticky", "range");
        group.stabilize(a, b);
        Client upgraded = group.staticClient("b");
        upgraded.protocols = a.protocols;

        upgraded.join();
        a.join();

        assertThat(upgraded.joined.protocolName()).isEqualTo("sticky");
    }

    @Test
    void anAbsentStaticMemberOutlastsTheBarrierButDoesNotLead() {
        a.sessionMs = 100_000;
        group.stabilize(a, b);
        b.metadata = Client.subscription("payments");
        b.join();

        group.advanceMs(REBALANCE_MS);

        assertThat(b.joined.leader()).isEqualTo(b.id);
        assertThat(b.joined.members())
                .map(JoinGroupResponseMember::groupInstanceId)
                .containsExactly("a", "b");
    }

    @Test
    void aGroupOfAbsentStaticMembersWaitsForTheirSessions() {
        a.sessionMs = 100_000;
        group.stabilize(a, b);
        b.leave();

        group.advanceMs(99_999);
        assertThat(group.state()).isEqualTo("PreparingRebalance");
        group.advanceMs(1);
        assertThat(group.state()).isEqualTo("Empty");
    }

    @Test
    void anAdministratorRemovesByInstanceId() {
        group.stabilize(a, b);

        assertThat(group.leave(
                        new MemberIdentity().setGroupInstanceId("b"),
                        new MemberIdentity().setGroupInstanceId("z"),
                        new MemberIdentity()))
                .containsExactly(NONE, UNKNOWN_MEMBER_ID, UNKNOWN_MEMBER_ID);
        assertThat(b.heartbeat()).isEqualTo(UNKNOWN_MEMBER_ID);
    }

    @Test
    void aFullGroupLetsItsOwnMemberRestart() {
        group.cluster.maxMembers = 2;
        group.stabilize(a, b);

        assertThat(group.staticClient("b").join().joinError()).isEqualTo(NONE);
    }
}
