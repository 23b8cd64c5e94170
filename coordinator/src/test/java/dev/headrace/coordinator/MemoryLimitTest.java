package dev.headrace.coordinator;

import static dev.headrace.coordinator.TransactionScenario.A;
import static dev.headrace.coordinator.TransactionScenario.B;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.POLICY_VIOLATION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.runtime.CoordinatorMemory;
import dev.headrace.coordinator.transaction.Producer;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class MemoryLimitTest {
    private final GroupScenario s = new GroupScenario();
    private final CoordinatorMemory memory = s.coordinator.memory();

    private static void useUp(CoordinatorMemory memory) {
        memory.limitTo(memory.usedBytes());
    }

    private Errors commit(String groupId, int partition, String metadata) {
        var request = GroupScenario.commitRequest("orders", partition, 7).setGroupId(groupId);
        request.topics().get(0).partitions().get(0).setCommittedMetadata(metadata);
        return s.commit(request, 9).get(0);
    }

    @Test
    void theLastQuarterIsForGroupsThatExist() {
        commit("old", 0, "x".repeat(4_000));
        memory.limitTo(memory.usedBytes() * 5 / 4);

        assertThat(commit("new", 0, "")).isEqualTo(POLICY_VIOLATION);
        assertThat(s.client("a").join().joinError()).isEqualTo(POLICY_VIOLATION);
        assertThat(s.beater("b").beat().error()).isEqualTo(POLICY_VIOLATION);
        assertThat(commit("old", 1, "")).isEqualTo(NONE);
    }

    @Test
    void atTheLimitOffsetsStillMoveButTakeNoMore() {
        commit("old", 0, "abc");
        useUp(memory);

        assertThat(commit("old", 0, "xyz")).isEqualTo(NONE);
        assertThat(commit("old", 0, "longer")).isEqualTo(POLICY_VIOLATION);
        assertThat(commit("old", 1, "")).isEqualTo(POLICY_VIOLATION);
    }

    @Test
    void atTheLimitAClassicGroupGoesOnButDoesNotGrow() {
        Client a = s.client("a");
        s.stabilize(a);
        memory.limitTo(1);

        assertThat(s.client("b").join().joinError()).isEqualTo(POLICY_VIOLATION);
        assertThat(a.heartbeat()).isEqualTo(NONE);
        assertThat(a.join().joinError()).isEqualTo(NONE);
        var larger = a.syncRequest();
        larger.assignments().get(0).setAssignment(new byte[1_000]);
        assertThat(a.sync(larger).syncError()).isEqualTo(POLICY_VIOLATION);
        assertThat(a.sync().syncError()).isEqualTo(NONE);
        a.metadata = Client.subscription("orders", "payments");
        assertThat(a.join().joinError()).isEqualTo(POLICY_VIOLATION);
    }

    @Test
    void atTheLimitAServerAssignedGroupGoesOnButDoesNotGrow() {
        Beater a = s.beater("a");
        s.reconcile(a);
        useUp(memory);

        assertThat(s.beater("b").beat().error()).isEqualTo(POLICY_VIOLATION);
        assertThat(s.client("classic").joinOnce().joinError()).isEqualTo(POLICY_VIOLATION);
        assertThat(a.beat().error()).isEqualTo(NONE);
    }

    @Test
    void atTheLimitAClaimedGroupGoesOnButDoesNotGrow() {
        var claimed = new ClaimedScenario();
        claimed.join("a");
        claimed.claim("a", 0);
        useUp(claimed.coordinator.memory());

        assertThat(ClaimedScenario.refused("POLICY_VIOLATION", () -> claimed.join("b")))
                .contains("larger heap");
        ClaimedScenario.refused("POLICY_VIOLATION", () -> claimed.claim("a", 1));
        claimed.heartbeat("a");
    }

    @Test
    void idsThatWereHandedOutCountUntilTheyExpire() {
        s.stabilize(s.client("a"));
        s.advanceMs(2 * Client.SESSION_MS);
        long beforeBytes = memory.usedBytes();

        assertThat(s.client("b").joinOnce().joinError()).isEqualTo(Errors.MEMBER_ID_REQUIRED);
        assertThat(memory.usedBytes()).isGreaterThan(beforeBytes);

        s.advanceMs(2 * Client.SESSION_MS);
        assertThat(memory.usedBytes()).isEqualTo(beforeBytes);
    }

    @Test
    void aLoadIsNeverRefusedAndCountsTheSameUntilThePartitionIsLost() {
        s.stabilize(s.client("a"));
        commit("old", 0, "first");
        commit("old", 0, "second");
        long usedBytes = memory.usedBytes();
        memory.limitTo(1);

        s.reload();
        assertThat(s.state()).isEqualTo("Stable");
        assertThat(memory.usedBytes()).isPositive().isEqualTo(usedBytes);

        s.coordinator.resign(0);
        s.scheduler.runDue();
        assertThat(memory.usedBytes()).isZero();
    }

    @Test
    void whatExpiresMakesRoom() {
        commit("old", 0, "");
        useUp(memory);
        assertThat(commit("new", 0, "")).isEqualTo(POLICY_VIOLATION);

        s.advanceMs(FakeCluster.RETENTION_MS + 2 * FakeCluster.SWEEP_MS);

        assertThat(memory.usedBytes()).isZero();
        assertThat(commit("new", 0, "")).isEqualTo(NONE);
    }

    @Test
    void atTheLimitATransactionCanEndButNotGrow() {
        var t = new TransactionScenario();
        Producer producer = t.begin(A);
        useUp(t.coordinator.memory());

        assertThat(t.now(t.coordinator.init("new", TransactionScenario.TIMEOUT_MS, null))
                        .error())
                .isEqualTo(POLICY_VIOLATION);
        assertThat(t.now(t.add(producer, B))).isEqualTo(POLICY_VIOLATION);
        t.granted(t.commit(producer, true));
        assertThat(t.markersIn(A)).hasSize(1);
    }
}
