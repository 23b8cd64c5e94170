package dev.headrace.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RuleTest extends MemberScenario {
    @Test
    void theRuleWaitsForTheGroupToOpenAndFollowsNewPartitions() {
        broker.state = GroupView.State.AWAITING_MEMBERS;
        join(ORDERS.withSlot(0, 2).withRule(ClaimRule.spread()));
        poll();
        assertThat(heard.take()).isEmpty();

        broker.state = GroupView.State.OPEN;
        beat();
        poll();
        assertThat(heard.take()).containsExactly("claimed orders-0 at 0");

        broker.setHolder(new TopicPartition("orders", 2), null);
        broker.setHolder(new TopicPartition("orders", 3), null);
        beat();
        poll();
        assertThat(heard.take()).containsExactly("claimed orders-2 at 0");
        assertThatThrownBy(() -> claim(P1)).hasMessageContaining("rule");
    }

    @Test
    void aStandbyTakesOverAtTheCommittedOffset() {
        broker.setHolder(P0, "other");
        broker.setHolder(P1, "other");
        join(ORDERS.withRule(ClaimRule.spread()));
        poll();
        assertThat(broker.calls).containsExactly("register", "heartbeat");

        broker.committed.put(P1, 8L);
        broker.setHolder(P0, null);
        broker.setHolder(P1, null);
        beat();
        poll();
        beat();
        assertThat(poll()).containsExactly("orders-0@0", "orders-1@8");
    }

    @Test
    void whatTheRuleNoLongerChoosesIsReleased() {
        join(ORDERS.withRule(group ->
                Set.of(group.partitions().get(group.partitions().size() - 1).id())));
        poll();
        broker.setHolder(new TopicPartition("orders", 2), null);
        beat();
        poll();
        poll();

        assertThat(heard.take())
                .containsExactly("claimed orders-1 at 0", "releasing orders-1", "claimed orders-2 at 0");
        assertThat(broker.memberHolds(P1)).isFalse();
    }

    @Test
    void aRefusedClaimIsTriedAgainLaterAndDoesNotFailThePoll() {
        join(ORDERS.withSlot(0, 2).withRule(ClaimRule.spread()));
        broker.calls.clear();
        broker.refusal = new ClaimedGroupException("POLICY_VIOLATION", "The policy forbids it.");
        poll();
        poll();
        assertThat(broker.calls).containsExactly("claim orders-0");

        broker.refusal = null;
        broker.sleepMs(5_000);
        poll();
        assertThat(heard.take()).containsExactly("claimed orders-0 at 0");
    }

    @ParameterizedTest
    @CsvSource({"1, 7, 3, 3", "2, 2, 4, 1", "10, 1, 3, 4", "3, 4, 2, 6", "1, 2, 5, 1"})
    void spreadGivesEachPartitionToOneSlotAndNoSlotTooMany(int topicCount, int partitionCount, int slots, int most) {
        List<String> topics =
                IntStream.range(0, topicCount).mapToObj(i -> "t" + i).toList();
        List<GroupView.Partition> all = topics.stream()
                .flatMap(topic -> IntStream.range(0, partitionCount).mapToObj(i -> new TopicPartition(topic, i)))
                .map(id -> new GroupView.Partition(id, true, Optional.empty()))
                .toList();

        List<TopicPartition> dealt = new ArrayList<>();
        for (int slot = 0; slot < slots; slot++) {
            var group = new GroupView(GroupView.State.OPEN, topics, OptionalInt.of(slots), OptionalInt.of(slot), all);
            Set<TopicPartition> share = ClaimRule.spread().choose(group);
            assertThat(share).hasSizeLessThanOrEqualTo(most);
            dealt.addAll(share);
        }
        assertThat(dealt).hasSameSizeAs(all).doesNotHaveDuplicates();
    }
}
