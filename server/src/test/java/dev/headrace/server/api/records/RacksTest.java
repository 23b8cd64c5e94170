package dev.headrace.server.api.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.cluster.flow.FlowRules;
import dev.headrace.protocol.Batches;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.records.Marker;
import dev.headrace.replication.Acks;
import dev.headrace.replication.Trio;
import dev.headrace.server.filter.Filters;
import dev.headrace.server.flow.FlowGate;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A reader in the rack of one of the two followers. */
class RacksTest {
    private final Trio trio = Trio.inRacks();
    private final Trio.Node leader = trio.replica(0);
    private final Trio.Node near = trio.replica(1);
    private final Trio.Node far = trio.replica(2);
    private final FakeScheduler loop = new FakeScheduler();
    private final FakeGate gate = new FakeGate();
    private final Set<Trio.Node> outOfTouch = new HashSet<>();
    private ReadGate inUse = gate;
    private String rack = rackOf(near);

    @BeforeEach
    void fill() {
        produce("a");
        trio.advanceMs(500);
    }

    @AfterEach
    void stop() {
        trio.close();
    }

    private static String rackOf(Trio.Node node) {
        return node.image().node(node.id).rack();
    }

    private void produce(String value) {
        leader.leader().append(Batches.of(value));
        settle();
    }

    /** No time passes. */
    private void settle() {
        trio.run();
        loop.runDue();
    }

    private FetchRequestData request(long offset) {
        var partition =
                new FetchRequestData.FetchPartition().setFetchOffset(offset).setPartitionMaxBytes(1 << 20);
        var topic = new FetchRequestData.FetchTopic().setTopic("orders").setPartitions(List.of(partition));
        return new FetchRequestData()
                .setMaxWaitMs(500)
                .setMinBytes(1)
                .setRackId(rack)
                .setTopics(List.of(topic));
    }

    private FetchHandler handlerOn(Trio.Node node) {
        var racks = new Racks(node.replicas, node.id, () -> !outOfTouch.contains(node));
        return new FetchHandler(racks, inUse, loop, new Filters(node.store.tagIndex(), loop), 1, 1 << 20);
    }

    private CompletableFuture<FetchResponseData> fetch(FetchHandler handler, FetchRequestData request) {
        var reply = handler.handle(request, Calls.of(12, loop));
        loop.runDue();
        return reply;
    }

    private CompletableFuture<FetchResponseData> fetch(Trio.Node node, long offset) {
        return fetch(handlerOn(node), request(offset));
    }

    private static PartitionData result(CompletableFuture<FetchResponseData> reply) {
        assertThat(reply).isCompleted();
        return reply.join().responses().get(0).partitions().get(0);
    }

    private static void assertServed(CompletableFuture<FetchResponseData> reply, int records) {
        assertThat(((MemoryRecords) result(reply).records()).records()).hasSize(records);
        assertThat(result(reply).preferredReadReplica()).isEqualTo(-1);
        assertError(reply, Errors.NONE);
    }

    private static void assertReferred(CompletableFuture<FetchResponseData> reply, Trio.Node to) {
        assertThat(result(reply).preferredReadReplica()).isEqualTo(to.id);
        assertThat(result(reply).records().sizeInBytes()).isZero();
        assertError(reply, Errors.NONE);
    }

    private static void assertError(CompletableFuture<FetchResponseData> reply, Errors error) {
        assertThat(Errors.forCode(result(reply).errorCode())).isEqualTo(error);
    }

    @Test
    void theLeaderRefersAReaderToTheFollowerInItsRackWhichServesIt() {
        assertReferred(fetch(leader, 0), near);
        assertServed(fetch(near, 0), 1);
        assertError(fetch(far, 0), Errors.NOT_LEADER_OR_FOLLOWER);
    }

    @Test
    void aReaderInTheLeadersRackInAnUnknownOneOrInNoneStaysWithTheLeader() {
        for (String other : List.of(rackOf(leader), "elsewhere", "")) {
            rack = other;
            assertServed(fetch(leader, 0), 1);
            assertError(fetch(near, 0), Errors.NOT_LEADER_OR_FOLLOWER);
        }
    }

    @Test
    void aFollowerShowsARecordTheMomentItIsAcknowledged() {
        var waiting = fetch(near, 1);
        far.stalled = true;
        produce("b");
        assertThat(near.log().syncedOffset()).isEqualTo(2);
        assertThat(waiting).isNotDone();

        far.stalled = false;
        settle();

        assertServed(waiting, 1);
        assertThat(far.log().committedOffset())
                .as("where nobody reads, it can wait")
                .isEqualTo(1);
    }

    @Test
    void aFollowerHoldsBackAnOpenTransactionAndListsItOnceItIsAborted() {
        var records = MemoryRecords.withTransactionalRecords(Compression.NONE, 7, (short) 0, 0, Batches.records("t"));
        leader.leader()
                .append(
                        Batches.buffer(records),
                        Acks.ALL_IN_SYNC,
                        false,
                        leader.leader().guard());
        var waiting = fetch(handlerOn(near), request(1).setIsolationLevel(IsolationLevel.READ_COMMITTED.id()));
        settle();
        assertServed(fetch(near, 1), 1);
        assertThat(waiting).isNotDone();

        var unused = leader.leader().appendMarker(new Marker(7, (short) 0, false, 0, false), 0);
        settle();

        assertThat(result(waiting).lastStableOffset()).isEqualTo(3);
        assertThat(result(waiting).abortedTransactions())
                .containsExactly(new FetchResponseData.AbortedTransaction()
                        .setProducerId(7)
                        .setFirstOffset(1));
    }

    @Test
    void aFollowerThatItsReadersHaveLeftIsNoLongerToldAtOnce() {
        assertServed(fetch(near, 0), 1);
        produce("b");
        assertThat(near.log().committedOffset()).isEqualTo(2);

        for (int i = 0; i < 200; i++) {
            produce("c");
        }

        assertThat(near.log().committedOffset()).isEqualTo(201);
    }

    @Test
    void onlyTheLeaderSaysThatAnOffsetIsOutOfRange() {
        assertReferred(fetch(near, 2), leader);
        assertError(fetch(leader, 2), Errors.OFFSET_OUT_OF_RANGE);
    }

    @Test
    void whatTheFollowerHasAlreadyDeletedIsReadFromTheLeader() {
        produce("b");
        trio.advanceMs(500);
        var unused = near.log().advanceStart(1);
        settle();

        assertReferred(fetch(near, 0), leader);
        assertServed(fetch(leader, 0), 2);
        assertReferred(fetch(leader, 1), near);
    }

    @Test
    void aFollowerThatFallsOutOfSyncSendsItsReadersBackUntilItHasCaughtUp() {
        var waiting = fetch(near, 1);
        near.stalled = true;
        produce("b");
        trio.advanceMs(2_000);
        loop.runDue();
        assertThat(leader.leader().highWatermark()).isEqualTo(2);

        assertReferred(waiting, leader);
        assertReferred(fetch(near, 1), leader);
        assertServed(fetch(leader, 1), 1);

        near.stalled = false;
        trio.advanceMs(2_000);
        assertReferred(fetch(leader, 1), near);
        assertServed(fetch(near, 1), 1);
    }

    @Test
    void aReaderThatWaitsOnAFollowerHearsAtOnceThatTheLeaderHasChanged() {
        FetchRequestData request = request(1);
        request.topics()
                .get(0)
                .partitions()
                .get(0)
                .setCurrentLeaderEpoch(leader.leader().epoch());
        var waiting = fetch(handlerOn(near), request);

        leader.markDead();
        settle();

        assertError(waiting, Errors.FENCED_LEADER_EPOCH);
    }

    @Test
    void aReaderThatIsPausedOrLimitedGetsNothingFromAFollower() {
        var waiting = fetch(near, 1);
        gate.withholdOnly("orders");
        produce("b");

        assertReferred(waiting, leader);
        assertThat(fetch(leader, 1)).isNotDone();

        gate.otherwise = Allowance.COUNTED;
        gate.withholdOnly();
        assertReferred(fetch(near, 1), leader);
        assertServed(fetch(leader, 1), 1);
    }

    @Test
    void aTopicThatAcceptsNoReadsIsNotReadFromAFollower() {
        trio.cluster.alterTopic("orders", Map.of("accept.reads", "false"));
        settle();

        assertReferred(fetch(near, 0), leader);
        assertError(fetch(leader, 0), Errors.TOPIC_AUTHORIZATION_FAILED);
    }

    @Test
    void aNodeThatMayHaveMissedAPauseNeitherServesAsAFollowerNorRefersToOne() {
        outOfTouch.addAll(List.of(leader, near));

        assertReferred(fetch(near, 0), leader);
        assertServed(fetch(leader, 0), 1);
    }

    @Test
    void anEmptySelectorBringsEveryReaderBackToTheLeader() {
        trio.cluster.alterCluster(Map.of("replica.selector.class", ""));
        settle();

        assertReferred(fetch(near, 0), leader);
        assertServed(fetch(leader, 0), 1);
    }

    @Test
    void aReferralIsNewsToASessionThatKnowsTheWatermarks() {
        FetchHandler handler = handlerOn(leader);
        gate.otherwise = Allowance.COUNTED;
        int session = fetch(handler, request(1).setMaxWaitMs(0).setSessionEpoch(0))
                .join()
                .sessionId();
        gate.otherwise = Allowance.FREE;

        FetchRequestData next = request(1).setTopics(List.of());

        assertReferred(fetch(handler, next.setSessionId(session).setSessionEpoch(1)), near);
    }

    @Test
    void aReaderThatAFlowRuleLimitsCannotEscapeToAFollowerAndMayReturnWhenItHasCaughtUp() {
        var behind = new FlowRule.Conditions(0L, null, null);
        var rules = new FlowRules(List.of(new FlowRule(
                "slow", true, FlowRule.Scope.CLUSTER, behind, new FlowRule.Effects(1L, null, null, false))));
        inUse = new FlowGate(gate, () -> rules, (partition, reader) -> List.of(), loop);

        assertReferred(fetch(near, 0), leader);
        assertServed(fetch(leader, 0), 1);
        assertReferred(fetch(leader, 1), near);
    }
}
