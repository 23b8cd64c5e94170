package dev.headrace.coordinator;

import static dev.headrace.coordinator.ClaimedScenario.GROUP;
import static dev.headrace.coordinator.ClaimedScenario.TIMEOUT_MS;
import static dev.headrace.coordinator.ClaimedScenario.identity;
import static dev.headrace.coordinator.ClaimedScenario.inSlot;
import static dev.headrace.coordinator.ClaimedScenario.reading;
import static dev.headrace.coordinator.ClaimedScenario.refused;
import static dev.headrace.coordinator.ClaimedScenario.topics;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.headrace.coordinator.claimed.Answers.Registered;
import dev.headrace.coordinator.claimed.ClaimedGroups;
import dev.headrace.coordinator.claimed.OnConflict;
import dev.headrace.coordinator.claimed.Requests.ClaimRequest;
import dev.headrace.coordinator.claimed.Requests.Commit;
import dev.headrace.coordinator.claimed.Requests.Heartbeat;
import dev.headrace.coordinator.claimed.Requests.Registration;
import dev.headrace.coordinator.claimed.Requests.Start;
import dev.headrace.coordinator.claimed.ViewKeeper;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.group.Holder;
import dev.headrace.protocol.PartitionId;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

class ClaimedMembershipTest {
    private final ClaimedScenario group = new ClaimedScenario();

    @Test
    void theFirstMemberFixesTopicsAndSlotsUntilTheGroupIsEmpty() {
        group.register("a", inSlot(0, 2));

        assertThat(refused("GROUP_MISMATCH", () -> group.register("b", reading("payments"))))
                .contains("field=topics", "adds 'payments' and it lacks 'orders'");
        assertThat(refused("GROUP_MISMATCH", () -> group.register("b", inSlot(1, 3))))
                .contains("field=slots", "it is 3 and the group's is 2");
        assertThat(refused("GROUP_MISMATCH", () -> group.register("b", reading("orders"))))
                .contains("absent");

        group.leave("a");
        group.register("b", reading("payments", "orders"));
        group.register("c", reading("orders", "payments"));
        assertThat(group.overview().partitions()).hasSize(8);
    }

    @Test
    void aRunningGroupTakesMembersAfterOneOfItsTopicsIsDeleted() {
        group.register("a", reading("orders", "payments"));
        group.cluster.delete("payments");
        group.clusterChanged();

        group.register("b", reading("orders", "payments"));

        assertThat(group.overview().members()).hasSize(2);
        group.leave("a");
        group.leave("b");
        refused("UNKNOWN_TOPIC_OR_PARTITION", () -> group.register("c", reading("orders", "payments")));
    }

    @Test
    void aSlotHasOneMemberAndTheLowestFreeOneIsTheDefault() {
        group.register("a", inSlot(1, 3));

        assertThat(refused("SLOT_TAKEN", () -> group.register("b", inSlot(1, 3))))
                .contains("holder=a");
        assertThat(group.register("b", inSlot(null, 3)).slot()).isZero();
        assertThat(group.register("c", inSlot(null, 3)).slot()).isEqualTo(2);
        refused("SLOT_TAKEN", () -> group.register("d", inSlot(null, 3)));

        group.advanceMs(TIMEOUT_MS, "b", "c");
        assertThat(group.register("d", inSlot(null, 3)).slot()).isEqualTo(1);
    }

    @Test
    void registeringAgainRenewsTheSameSessionAndCannotChangeIt() {
        Registered first = group.register("a", inSlot(0, 2));
        long token = group.claim("a", 0).token();

        group.advanceMs(TIMEOUT_MS - 1);
        assertThat(group.register("a", inSlot(0, 2))).isEqualTo(first);
        group.advanceMs(TIMEOUT_MS - 1);

        group.commit("a", 0, token, 20);
        assertThat(refused("MEMBER_MISMATCH", () -> group.register("a", inSlot(1, 2))))
                .contains("field=slot");
        refused("MEMBER_MISMATCH", () -> group.register("a", new Registration(topics("orders"), 2, 0, 6_000, null)));
    }

    @Test
    void aLateRegistrationDoesNotHideThatTheSessionEnded() {
        long session = group.register("a", reading("orders")).session();
        group.advanceMs(TIMEOUT_MS);

        assertThat(group.register("a", reading("orders")).session()).isGreaterThan(session);

        refused(
                "UNKNOWN_MEMBER_ID",
                () -> group.answer(group.send("a", new Heartbeat(session, null, null, null, null, 0))));
    }

    @Test
    void aRefusedFirstMemberLeavesNothingBehind() {
        group.cluster.create("huge", 20_001);

        assertThat(refused("UNKNOWN_TOPIC_OR_PARTITION", () -> group.register("a", reading("orders", "odrers"))))
                .contains("'odrers'");
        refused(
                "INVALID_SESSION_TIMEOUT",
                () -> group.register("a", new Registration(topics("orders"), null, null, 5_999, null)));
        refused("GROUP_MAX_SIZE_REACHED", () -> group.register("a", reading("huge")));
        refused("INVALID_REQUEST", () -> group.register("é".repeat(128), reading("orders")));
        refused(
                "INVALID_GROUP_ID",
                () -> group.answer(group.groups.register("g".repeat(256), identity("a"), reading("orders"))));

        refused("GROUP_ID_NOT_FOUND", group::overview);
        group.failOver();
        assertThat(group.log.recordCount()).isZero();
    }

    @Test
    void whatContradictsItselfIsRefusedByField() {
        assertThat(refused("INVALID_REQUEST", () -> inSlot(2, 2))).contains("field=slot}", "from 0 to 1");
        assertThat(refused("INVALID_REQUEST", () -> inSlot(-1, 2))).contains("field=slot}");
        assertThat(refused("INVALID_REQUEST", () -> inSlot(null, 1_001))).contains("field=slots");
        assertThat(refused("INVALID_REQUEST", () -> reading())).contains("field=topics");
        assertThat(refused("INVALID_REQUEST", () -> reading("orders", "orders")))
                .contains("once");
        assertThat(refused("INVALID_REQUEST", () -> new Registration(topics("orders"), null, 0, null, null)))
                .contains("field=slots");
        assertThat(refused("INVALID_REQUEST", () -> new Start("\ud800", List.of(), OnConflict.LARGER)))
                .contains("sessionKey");
        assertThat(refused("INVALID_REQUEST", () -> new Commit("a", 1, -1))).contains("field=offset");
    }

    @Test
    void theGroupsSizeIsLimited() {
        group.cluster.maxMembers = 2;
        group.join("a", "b", "a");

        refused("GROUP_MAX_SIZE_REACHED", () -> group.join("c"));
    }

    @Test
    void kindsExcludeEachOtherButShareTheOffsets() {
        var classic = new GroupScenario();
        var claimed = new ClaimedGroups(
                classic.coordinator,
                classic.cluster,
                ids -> CompletableFuture.completedFuture(Map.of()),
                new ViewKeeper(classic.coordinator, new FakeViews()));
        Client consumer = classic.client("k");
        classic.stabilize(consumer);
        consumer.commit("orders", 77);

        var early = claimed.register(GROUP, identity("a"), reading("orders"));
        classic.scheduler.runDue();
        assertThat(refused("INCONSISTENT_GROUP_PROTOCOL", () -> group.answer(early)))
                .contains("is a classic group");

        classic.advanceMs(60_000);
        classic.answer(claimed.register(GROUP, identity("a"), reading("orders")));
        var claim = claimed.claim(GROUP, ClaimedScenario.orders(0), new ClaimRequest("a", null));
        assertThat(classic.answer(claim).offset()).isEqualTo(77);
        assertThat(classic.client("late").join().joinError()).isEqualTo(Errors.INCONSISTENT_GROUP_PROTOCOL);
        classic.assertLogRebuildsState();
    }

    @Test
    void kafkasToolsSeeAGroupOfConsumers() {
        group.join("a", "b");
        group.claim("a", 2);
        group.claim("a", 1);

        DescribedGroup described = group.answer(group.coordinator.describe(GROUP, (short) 6));

        assertThat(List.of(described.groupState(), described.protocolType(), described.protocolData()))
                .containsExactly("Stable", "consumer", "claimed");
        assertThat(described.members())
                .extracting(
                        DescribedGroupMember::memberId,
                        member -> ConsumerProtocol.deserializeAssignment(ByteBuffer.wrap(member.memberAssignment()))
                                .partitions()
                                .toString())
                .containsExactly(tuple("a", "[orders-1, orders-2]"), tuple("b", "[]"));
        assertThat(group.answer(group.coordinator.list(new ListGroupsRequestData().setTypesFilter(List.of("classic"))))
                        .groups())
                .extracting(ListedGroup::groupId)
                .containsExactly(GROUP);
        Map<PartitionId, Holder> holders = group.answer(
                group.coordinator.call(GROUP, host -> host.existing(GROUP).holders()));
        assertThat(holders).hasSize(2).containsEntry(group.id(1), new Holder("a", identity("a")));
    }

    @Test
    void deletingAnEmptyGroupLeavesNoKeyAndTokensStillRise() {
        group.rule(Set.of(), 1, new GroupRules.Pause(true, Set.of()));
        group.join("a");
        long token = group.claim("a", ClaimedScenario.orders(0), 20L).token();
        group.heartbeat("a");
        assertThat(group.answer(group.coordinator.delete(GROUP)).errorCode()).isEqualTo(Errors.NON_EMPTY_GROUP.code());

        group.leave("a");
        assertThat(group.answer(group.coordinator.delete(GROUP)).errorCode()).isZero();
        group.failOver();

        assertThat(group.log.recordCount()).isZero();
        group.join("a");
        assertThat(group.claim("a", 0).token()).isGreaterThan(token);
    }

    @Test
    void offsetsExpireOnlyAfterTheLastMemberHasGone() {
        int longMs = 100_000_000;
        group.register("a", new Registration(topics("orders"), null, null, longMs, null));
        group.claim("a", ClaimedScenario.orders(0), 20L);
        group.scheduler.advanceMs(2 * FakeCluster.RETENTION_MS);

        group.leave("a");
        group.scheduler.advanceMs(FakeCluster.RETENTION_MS - 1);
        assertThat(group.detail(0).committedOffset()).isEqualTo(20);

        group.scheduler.advanceMs(FakeCluster.SWEEP_MS + 1);
        refused("GROUP_ID_NOT_FOUND", group::overview);
    }
}
