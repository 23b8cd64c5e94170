package dev.headrace.server.flow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.PartitionId;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class PacesTest {
    private static final FlowRule RULE = new FlowRule(
            "slow",
            true,
            FlowRule.Scope.CLUSTER,
            FlowRule.Conditions.ALWAYS,
            new FlowRule.Effects(1L, null, null, false));
    private static final PartitionId PARTITION = new PartitionId(new Uuid(1, 2), 0);

    private final Paces paces = new Paces(0);

    @Test
    void readersPastTheLimitShareOnePaceUntilOthersHaveBeenGoneForLong() {
        Pace first = paceOf("0", 0);
        for (int i = 1; i < Paces.MAX_READERS; i++) {
            paceOf(String.valueOf(i), 0);
        }
        assertThat(paceOf("late", 0)).isSameAs(paceOf("later", 0)).isNotSameAs(first);
        assertThat(paces.inForce(0)).hasSize(Paces.MAX_READERS + 1);

        long nowMs = Paces.FORGET_MS + 1;
        first.allowance(RULE.effects(), new Pace.Look(nowMs, 0, 0, 0));

        assertThat(paceOf("late", nowMs)).isNotSameAs(paceOf("later", nowMs));
        assertThat(paceOf("0", nowMs)).isSameAs(first);
    }

    @Test
    void readersWithVeryLongIdsShareOnePace() {
        assertThat(paceOf("a".repeat(1_025), 0)).isSameAs(paceOf("b".repeat(1_025), 0));
        assertThat(paceOf("a".repeat(1_024), 0)).isNotSameAs(paceOf("b".repeat(1_024), 0));
    }

    private Pace paceOf(String clientId, long nowMs) {
        return paces.of(RULE, PARTITION, new ClientIdentity(clientId, "/127.0.0.1", "User:ANONYMOUS"), nowMs);
    }
}
