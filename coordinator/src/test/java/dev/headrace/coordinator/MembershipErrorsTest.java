package dev.headrace.coordinator;

import static dev.headrace.coordinator.Client.SESSION_MS;
import static dev.headrace.coordinator.GroupScenario.GROUP;
import static org.apache.kafka.common.protocol.Errors.COORDINATOR_LOAD_IN_PROGRESS;
import static org.apache.kafka.common.protocol.Errors.COORDINATOR_NOT_AVAILABLE;
import static org.apache.kafka.common.protocol.Errors.GROUP_MAX_SIZE_REACHED;
import static org.apache.kafka.common.protocol.Errors.ILLEGAL_GENERATION;
import static org.apache.kafka.common.protocol.Errors.INCONSISTENT_GROUP_PROTOCOL;
import static org.apache.kafka.common.protocol.Errors.INVALID_GROUP_ID;
import static org.apache.kafka.common.protocol.Errors.INVALID_REQUEST;
import static org.apache.kafka.common.protocol.Errors.INVALID_SESSION_TIMEOUT;
import static org.apache.kafka.common.protocol.Errors.MEMBER_ID_REQUIRED;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.NOT_COORDINATOR;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_MEMBER_ID;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_SERVER_ERROR;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MembershipErrorsTest {
    private final GroupScenario group = new GroupScenario();
    private final Client a = group.client("a");
    private final Client b = group.client("b");

    @AfterEach
    void theLogRebuildsTheState() {
        group.assertLogRebuildsState();
    }

    @Test
    void invalidGroupId() {
        a.groupId = "";
        a.sessionMs = 1;

        assertThat(List.of(a.join().joinError(), a.sync().syncError(), a.heartbeat()))
                .containsOnly(INVALID_GROUP_ID);
        assertThat(group.answer(group.coordinator.leave("", List.of())).errorCode())
                .isEqualTo(INVALID_GROUP_ID.code());
    }

    @Test
    void textThatCouldNotBeSentBackIsNeverStored() {
        String undecodable = "\ufffd".repeat(20_000);
        a.groupId = undecodable;
        b.instanceId = undecodable;

        assertThat(a.join().joinError()).isEqualTo(INVALID_GROUP_ID);
        assertThat(b.join().joinError()).isEqualTo(INVALID_REQUEST);
        assertThat(group.log.batchCount()).isZero();
    }

    @Test
    void theLongestClientIdStillGivesAShortMemberId() {
        assertThat(group.client("c".repeat(Short.MAX_VALUE)).joinOnce().id).hasSizeLessThan(300);
    }

    @Test
    void invalidSessionTimeout() {
        a.sessionMs = 5_999;
        b.sessionMs = 100_000_001;

        assertThat(List.of(a.join().joinError(), b.join().joinError())).containsOnly(INVALID_SESSION_TIMEOUT);
    }

    @Test
    void inconsistentGroupProtocol() {
        b.protocols = List.of();
        assertThat(b.join().joinError()).isEqualTo(INCONSISTENT_GROUP_PROTOCOL);
        group.stabilize(a);

        b.protocols = List.of("sticky");
        assertThat(b.join().joinError()).isEqualTo(INCONSISTENT_GROUP_PROTOCOL);
        b.protocols = a.protocols;
        b.protocolType = "connect";
        assertThat(b.join().joinError()).isEqualTo(INCONSISTENT_GROUP_PROTOCOL);
        assertThat(a.sync(a.syncRequest().setProtocolName("sticky")).syncError())
                .isEqualTo(INCONSISTENT_GROUP_PROTOCOL);
        assertThat(a.heartbeat()).isEqualTo(NONE);
    }

    @Test
    void unknownMemberId() {
        b.id = "stranger";
        assertThat(List.of(b.join().joinError(), b.sync().syncError(), b.heartbeat(), b.leave()))
                .containsOnly(UNKNOWN_MEMBER_ID);
        assertThat(group.state()).isEqualTo("Dead");

        group.stabilize(a);
        assertThat(List.of(b.join().joinError(), b.sync().syncError(), b.heartbeat(), b.leave(), b.commit("orders", 1)))
                .containsOnly(UNKNOWN_MEMBER_ID);
    }

    @Test
    void illegalGeneration() {
        group.stabilize(a);
        a.generation = 0;

        assertThat(List.of(a.sync().syncError(), a.heartbeat(), a.commit("orders", 1)))
                .containsOnly(ILLEGAL_GENERATION);
    }

    @Test
    void groupMaxSizeReached() {
        group.cluster.maxMembers = 1;
        group.stabilize(a);

        assertThat(b.join().joinError()).isEqualTo(GROUP_MAX_SIZE_REACHED);
        assertThat(a.heartbeat()).isEqualTo(NONE);
    }

    @Test
    void aGroupShrinksToALoweredLimitAtItsNextRound() {
        group.stabilize(a, b);
        group.cluster.maxMembers = 1;

        a.join();

        assertThat(b.join().joinError()).isEqualTo(GROUP_MAX_SIZE_REACHED);
        assertThat(a.joined.members()).hasSize(1);
    }

    @Test
    void oneMemberAndAllMembersHaveAByteLimit() {
        a.metadata = new byte[1 << 20];
        assertThat(a.join().joinError()).isEqualTo(GROUP_MAX_SIZE_REACHED);

        List<Client> large =
                IntStream.range(0, 9).mapToObj(i -> group.client("large" + i)).toList();
        large.forEach(client -> client.metadata = new byte[1_000_000]);
        group.gather(large.toArray(Client[]::new));

        assertThat(large.get(8).joinError()).isEqualTo(GROUP_MAX_SIZE_REACHED);
        assertThat(group.memberIds()).hasSize(8);
    }

    @Test
    void anOversizedAssignmentGetsUnknownServerErrorAndANewRound() {
        group.gather(a, b);
        b.sync();
        var request = a.syncRequest();
        request.assignments().get(0).setAssignment(new byte[8 << 20]);

        a.sync(request);

        assertThat(List.of(a.syncError(), b.syncError())).containsOnly(UNKNOWN_SERVER_ERROR);
        assertThat(group.state()).isEqualTo("PreparingRebalance");
    }

    @Test
    void invitationsHaveALimitAndRunOut() {
        IntStream.range(0, 10_000).forEach(i -> group.client("c").joinOnce());

        assertThat(a.joinOnce().joinError()).isEqualTo(COORDINATOR_LOAD_IN_PROGRESS);
        group.advanceMs(SESSION_MS);
        assertThat(a.joinOnce().joinError()).isEqualTo(MEMBER_ID_REQUIRED);
    }

    @Test
    void notCoordinator() {
        group.stabilize(a);
        group.coordinator.resign(0);

        assertThat(List.of(
                        a.heartbeat(),
                        a.sync().syncError(),
                        a.commit("orders", 1),
                        a.join().joinError()))
                .containsOnly(NOT_COORDINATOR);
        assertThat(group.describe(GROUP).errorCode()).isEqualTo(NOT_COORDINATOR.code());
        assertThat(group.list(new ListGroupsRequestData())).isEmpty();
        group.reload();
    }

    @Test
    void coordinatorLoadInProgressExceptForHeartbeats() {
        group.stabilize(a);
        group.log.acknowledgesAtOnce = false;
        var unacknowledged = group.coordinator.commitOffsets(a.commitRequest("orders", 0, 1), (short) 9);
        group.scheduler.runDue();
        group.reload();

        assertThat(unacknowledged).isDone();
        assertThat(List.of(a.sync().syncError(), a.commit("orders", 1), a.join().joinError()))
                .containsOnly(COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(group.answer(group.coordinator.list(new ListGroupsRequestData()))
                        .errorCode())
                .isEqualTo(COORDINATOR_LOAD_IN_PROGRESS.code());
        assertThat(a.heartbeat()).isEqualTo(NONE);
        group.log.acknowledgeAll();
        group.scheduler.runDue();
    }

    @Test
    void coordinatorNotAvailable() {
        group.stabilize(a);
        group.log.appendsToRefuse = 1;

        assertThat(a.commit("orders", 1)).isEqualTo(COORDINATOR_NOT_AVAILABLE);

        group.advanceMs(1_000);
        assertThat(group.committed("orders")).isEqualTo(-1);
        assertThat(a.heartbeat()).isEqualTo(NONE);
    }
}
