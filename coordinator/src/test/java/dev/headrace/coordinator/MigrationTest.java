package dev.headrace.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.ClassicConsumer.Next;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.group.GroupSettings;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A classic group turns into a server-assigned one, and back. */
class MigrationTest {
    private final GroupScenario group = new GroupScenario();
    private final ClassicConsumer eager = new ClassicConsumer(group, group.client("eager"), false);
    private final ClassicConsumer gentle = new ClassicConsumer(group, group.client("gentle"), true);
    private final Beater modern = group.beater("modern");

    @AfterEach
    void theLogSaysTheSame() {
        group.assertLogRebuildsState();
    }

    @Test
    void anEmptyGroupChangesKindAndKeepsItsOffsets() {
        group.client("admin").commit("orders", 5);
        modern.beat().leave();
        assertThat(group.kindAndState()).isEqualTo("consumer Empty");

        start(eager);

        assertThat(group.kindAndState()).isEqualTo("classic Stable");
        assertThat(group.committed("orders")).isEqualTo(5);
    }

    @Test
    void anEagerMemberCommitsAndRejoinsBeforeTheNewcomerGetsAnything() {
        start(eager);
        assertThat(modern.beat().owned).isEmpty();
        assertThat(eager.step().error).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        assertThat(eager.client.commit("orders", 9)).isEqualTo(Errors.NONE);
        assertThat(modern.beat().owned).isEmpty();

        eager.rejoin();

        assertThat(modern.beat().owned).hasSize(2).doesNotContainAnyElementsOf(eager.owned);
        assertThat(eager.step().error).isEqualTo(Errors.NONE);
        assertThat(group.kindAndState()).isEqualTo("consumer Stable");
    }

    @Test
    void aCooperativeMemberTakesTwoRounds() {
        start(gentle);
        modern.beat();

        assertThat(gentle.rejoin().told).hasSize(2);
        assertThat(modern.beat().owned).isEmpty();

        assertThat(gentle.rejoin().owned).hasSize(2);
        assertThat(modern.beat().owned).hasSize(2).doesNotContainAnyElementsOf(gentle.owned);
    }

    @Test
    void aPartitionBetweenTwoCooperativeRoundsIsNotFree() {
        start(gentle);
        eager.step().step();
        gentle.step().step().step();
        assertThat(gentle.told).hasSize(2);
        assertThat(gentle.owned).hasSize(4);

        group.reconcile(modern);

        assertThat(modern.owned).isEmpty();
    }

    @Test
    void thoseAtTheBarrierAreSentToAskAgain() {
        start(gentle);
        eager.step().step();

        modern.beat();

        assertThat(eager.error).isEqualTo(Errors.REBALANCE_IN_PROGRESS);
        assertThat(eager.rejoin().client.generation).isEqualTo(modern.epoch);
    }

    @Test
    void aClassicMemberThatIgnoresTheCallToRejoinIsRemoved() {
        start(eager);
        modern.beat();

        group.advanceMs(Client.REBALANCE_MS, eager.client);

        assertThat(modern.beat().owned).hasSize(4);
        eager.next = Next.JOIN;
        assertThat(eager.step().error).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void aStaticMemberChangesProtocolWithoutDisturbingTheOthers() {
        var before = new ClassicConsumer(group, group.staticClient("one"), false);
        start(eager, before);

        var after = group.staticBeater("after", "one").beat();

        assertThat(after.owned).isEqualTo(before.owned).hasSize(2);
        assertThat(eager.step().error).isEqualTo(Errors.NONE);
        assertThat(before.step().error).isEqualTo(Errors.FENCED_INSTANCE_ID);
    }

    @Test
    void theGroupTurnsBackOnlyOnceNoMemberWouldBeFenced() {
        modern.beat();
        eager.rejoin();
        gentle.rejoin();
        assertThat(eager.client.generation).isLessThan(gentle.client.generation);

        modern.leave();
        assertThat(group.kindAndState()).startsWith("consumer");
        eager.rejoin();
        gentle.rejoin();

        assertThat(group.kindAndState()).isEqualTo("classic PreparingRebalance");
        assertThat(group.holders()).hasSize(4);
        assertThat(List.of(eager.client.commit("orders", 1), gentle.client.commit("orders", 2)))
                .containsOnly(Errors.NONE);
        assertThat(modern.beat().error()).isEqualTo(Errors.UNKNOWN_MEMBER_ID);
    }

    @Test
    void theLeastNumberOfMembersStillHoldsOnceTheGroupHasTurnedBack() {
        group.cluster.rules =
                new GroupRules(group.cluster.rules.timing(), Set.of(), Set.of(), 2, GroupRules.Pause.NONE);
        modern.beat();
        var had = Set.copyOf(eager.rejoin().owned);
        assertThat(had).hasSize(2);

        modern.leave();
        assertThat(group.kindAndState()).isEqualTo("classic PreparingRebalance");
        assertThat(eager.rejoin().owned).isEqualTo(had);

        gentle.step().step();
        eager.rejoin();
        assertThat(gentle.step().owned).hasSize(2).doesNotContainAnyElementsOf(eager.owned);
        assertThat(eager.owned).hasSize(2);
    }

    @Test
    void thePolicyCanForbidEitherDirection() {
        start(eager);
        allow(false, true);
        assertThat(modern.beat().error()).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
        assertThat(modern.reply.errorMessage()).contains("group.consumer.migration.policy");

        allow(true, false);
        modern.beat().leave();
        assertThat(eager.rejoin().owned).hasSize(4);
        assertThat(group.kindAndState()).isEqualTo("consumer Stable");

        allow(true, true);
        assertThat(group.kindAndState()).startsWith("classic");
    }

    @Test
    void aGroupThatTheBrokerCannotUnderstandIsLeftAsItIs() {
        group.stabilize(group.client("custom"));

        assertThat(modern.beat().error()).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
        assertThat(group.kindAndState()).isEqualTo("classic Stable");
    }

    @Test
    void classicMembersMustBeConsumersThatShareAProtocol() {
        modern.beat();
        eager.rejoin();
        Client worker = group.client("worker");
        worker.protocolType = "connect";
        Client other = group.client("other");
        other.protocols = List.of("roundrobin");
        Client garbled = group.client("garbled");
        garbled.metadata = new byte[] {0};

        assertThat(Stream.of(worker, other, garbled).map(each -> each.join().joinError()))
                .containsOnly(Errors.INCONSISTENT_GROUP_PROTOCOL);
    }

    private void start(ClassicConsumer... members) {
        Arrays.stream(members).forEach(member -> {
            if (member.client.instanceId == null) {
                member.step();
            }
            member.step();
        });
        group.advanceMs(FakeCluster.DELAY_MS);
        Arrays.stream(members).forEach(ClassicConsumer::step);
        assertThat(group.kindAndState()).isEqualTo("classic Stable");
    }

    private void allow(boolean upgrades, boolean downgrades) {
        group.cluster.assigned = new GroupSettings.Assigned(10, List.of("uniform"), upgrades, downgrades);
        group.clusterChanged();
    }
}
