package dev.headrace.server.api.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.cluster.flow.FlowRule.Conditions;
import dev.headrace.cluster.flow.FlowRule.Effects;
import dev.headrace.cluster.flow.FlowRule.Scope;
import dev.headrace.cluster.flow.FlowRules;
import dev.headrace.protocol.Batches;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.replication.LoneNode;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.server.api.Call;
import dev.headrace.server.filter.Filters;
import dev.headrace.server.flow.FlowGate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Flow rules, through Fetch and on a fake clock. It starts at 08:00 UTC, which is 09:00 in Berlin. */
class FlowControlTest {
    private static final int WAIT_MS = 500;
    private static final Scope ALL = Scope.CLUSTER;
    private static final Conditions ALWAYS = Conditions.ALWAYS;

    private final LoneNode node = new LoneNode();
    private final FakeScheduler loop = new FakeScheduler();
    private final PartitionLeader leader = node.create("orders", Map.of());
    private final FakeGate pauses = new FakeGate();
    private final Map<String, List<String>> groupsByClientId = new HashMap<>();
    private FlowRules rules = FlowRules.NONE;
    private final FlowGate gate = new FlowGate(
            pauses,
            () -> rules,
            (partition, reader) -> groupsByClientId.getOrDefault(reader.clientId(), List.of()),
            loop);
    private final FetchHandler handler = new FetchHandler(
            new Racks(node.replicas, 1, () -> true), gate, loop, new Filters(node.store.tagIndex(), loop), 1, 1 << 20);
    private int batchBytes;

    @AfterEach
    void stop() {
        node.close();
    }

    @ParameterizedTest
    @CsvSource({"400, 1", "3000, 1", "25000, 1", "400, 700"})
    void aGroupKeepsItsRateWhateverItsBatchesAndItsPaceWhileAnotherReadsAtFullSpeed(int valueBytes, int thinkMs) {
        set(rule("slow", group("backfill"), ALWAYS, rate(5_000)));
        groupsByClientId.putAll(Map.of("a", List.of("backfill"), "b", List.of("live")));
        produce(600_000 / valueBytes, valueBytes);
        var limited = new Reader("a", thinkMs);
        var free = new Reader("b");

        loop.runDue();
        assertThat(free.offset).isEqualTo(leader.highWatermark());
        loop.advanceMs(99_000);

        assertThat(limited.offset * batchBytes).isCloseTo(99 * 5_000L, withinPercentage(3));
    }

    @Test
    void aReaderThatWasAwayGetsNoMoreThanASecondsWorthAtOnce() {
        set(rule("slow", ALL, ALWAYS, rate(10_000)));
        var reader = new Reader("a");
        loop.advanceMs(60_000);

        produce(100, 1_000);

        assertThat(reader.offset * batchBytes).isBetween(10_000L, 12_000L);
    }

    @Test
    void aReaderIsLimitedWhileItLagsByBytesAndThenGetsTheRestAtOnce() {
        produce(30, 1_000);
        set(rule("behind", ALL, new Conditions(20L * batchBytes, null, null), rate(batchBytes)));
        var reader = new Reader("a");

        loop.advanceMs(8_900);
        assertThat(reader.offset).isEqualTo(9);
        loop.advanceMs(110);

        assertThat(reader.offset).isEqualTo(30);
    }

    @Test
    void aReaderIsLimitedOnlyIfItsNextRecordIsOlderThanTheRuleAllows() {
        set(rule("behind", ALL, new Conditions(null, 60_000L, null), rate(1)));
        produce(5, 100);
        loop.advanceMs(60_000);
        assertThat(firstReplyTo("prompt")).isEqualTo(5);

        loop.advanceMs(1);

        assertThat(firstReplyTo("late")).isEqualTo(1);
    }

    @Test
    void aWindowThatCrossesMidnightOpensAndClosesByItsZone() {
        set(rule(
                "night",
                ALL,
                new Conditions(null, null, new FlowRule.Window("22:00", "06:00", "Europe/Berlin")),
                rate(1)));
        produce(5, 100);
        loop.advanceMs(13 * 3_600_000 - 1);
        assertThat(firstReplyTo("evening")).isEqualTo(5);
        loop.advanceMs(1);
        assertThat(firstReplyTo("night")).isEqualTo(1);
        loop.advanceMs(8 * 3_600_000 - 2_000);
        var early = new Reader("early");
        loop.advanceMs(1_999);
        assertThat(early.offset).isEqualTo(1);

        loop.advanceMs(WAIT_MS);

        assertThat(early.offset).isEqualTo(5);
    }

    @Test
    void aPauseFollowsEachFetchThatGotRecords() {
        set(rule("calm", ALL, ALWAYS, new Effects(null, 1_200L, null, false)));
        var reader = new Reader("a");

        produceEvery10Ms(300);

        assertThat(reader.servedAtMs).containsExactly(0L, 1_200L, 2_400L);
        assertThat(reader.offset).isEqualTo(240);
    }

    @Test
    void theLongerPauseBeginsAfterSeveralEmptyFetchesAndEndsWithRecords() {
        set(rule("idle", ALL, ALWAYS, new Effects(null, null, new FlowRule.IdlePause(3, 5_000), false)));
        var reader = new Reader("a");
        loop.advanceMs(1_200);
        produce(1, 10);
        // The third empty fetch after that ends at 2,703 ms.
        loop.advanceMs(1_600);
        produce(1, 10);
        loop.advanceMs(5_000);
        produce(1, 10);

        assertThat(reader.servedAtMs).containsExactly(1_200L, 7_703L, 7_800L);
    }

    @Test
    void aLowPriorityReaderGetsTheSameRecordsLaterAndInLargerBatches() {
        set(rule("low", client("low"), ALWAYS, new Effects(null, null, null, true)));
        var low = new Reader("low");
        var normal = new Reader("normal");

        produceEvery10Ms(100);
        loop.advanceMs(250);

        assertThat(normal.servedAtMs).hasSize(100).startsWith(0L);
        assertThat(low.servedAtMs).hasSize(4).startsWith(250L);
        assertThat(low.offset).isEqualTo(100);
    }

    @Test
    void aLowPriorityBackfillWaitsWhileOthersAreServedButIsNotStarved() {
        set(rule("low", client("low"), ALWAYS, new Effects(null, null, null, true)));
        produce(8, 600_000);
        var low = new Reader("low");
        loop.advanceMs(1);
        assertThat(low.servedAtMs).as("alone").containsExactly(0L, 1L);

        for (int i = 0; i < 25; i++) {
            assertThat(firstReplyTo("busy")).isEqualTo(1);
            loop.advanceMs(10);
        }
        assertThat(low.servedAtMs).as("beside others").containsExactly(0L, 1L, 102L, 203L);

        loop.advanceMs(20);
        assertThat(low.offset).isEqualTo(8);
    }

    @Test
    void theMostSpecificRuleWhoseConditionsHoldWins() {
        produce(20, 1_000);
        groupsByClientId.put("a", List.of("billing"));
        List<Scope> broadestFirst = List.of(
                ALL,
                new Scope(null, null, null, "orders"),
                new Scope(null, "User:ANONYMOUS", null, null),
                group("billing"),
                new Scope("billing", null, null, "orders"),
                client("a"));
        set(rule("elsewhere", new Scope(null, null, "a", "payments"), ALWAYS, rate(1)));
        set(rule("far-behind", new Scope(null, null, "a", "orders"), new Conditions(1L << 30, null, null), rate(1)));
        for (int batches = 1; batches <= broadestFirst.size(); batches++) {
            // A reply carries a tenth of a second's worth.
            set(rule("r" + batches, broadestFirst.get(batches - 1), ALWAYS, rate(10L * batches * batchBytes)));
            assertThat(firstReplyTo("a")).isEqualTo(batches);
        }

        set(rule("exempt", new Scope(null, null, "a", "orders"), ALWAYS, Effects.NONE));

        assertThat(firstReplyTo("a")).isEqualTo(20);
    }

    @Test
    void ofGroupsThatLookAlikeTheLooserRuleApplies() {
        produce(20, 1_000);
        set(rule("tight", group("tight"), ALWAYS, rate(1)));
        set(rule("loose", group("loose"), ALWAYS, rate(30L * batchBytes)));
        groupsByClientId.putAll(Map.of("a", List.of("tight", "loose"), "b", List.of("tight", "unruled")));

        assertThat(firstReplyTo("a")).isEqualTo(3);
        assertThat(firstReplyTo("b")).isEqualTo(20);
    }

    @Test
    void aChangeReachesAWaitingReaderAtOnceAndForgivesNoDebt() {
        produce(20, 1_000);
        FlowRule slow = rule("slow", ALL, ALWAYS, rate(1));
        set(slow);
        var reader = new Reader("a");
        loop.advanceMs(10);

        set(rule("slow", ALL, ALWAYS, rate(batchBytes)));
        loop.advanceMs(980);
        assertThat(reader.offset).isEqualTo(1);
        loop.advanceMs(30);
        assertThat(reader.offset).isEqualTo(2);

        set(slow.withEnabled(false));
        assertThat(reader.offset).isEqualTo(20);
    }

    @Test
    void anExemptionDoesNotLiftAPause() {
        produce(1, 10);
        set(rule("slow", ALL, ALWAYS, rate(1)));
        set(rule("exempt", client("a"), ALWAYS, Effects.NONE));
        pauses.withholdOnly("orders");

        assertThat(firstReplyTo("a")).isZero();
    }

    private static FlowRule rule(String name, Scope scope, Conditions conditions, Effects effects) {
        return new FlowRule(name, true, scope, conditions, effects);
    }

    private static Scope group(String id) {
        return new Scope(id, null, null, null);
    }

    private static Scope client(String id) {
        return new Scope(null, null, id, null);
    }

    private static Effects rate(long bytesPerSecond) {
        return new Effects(bytesPerSecond, null, null, false);
    }

    private void set(FlowRule rule) {
        rules = rules.with(rule.name(), rule);
        pauses.withholdOnly();
        loop.runDue();
    }

    /** One record in each batch, and all of one size. */
    private void produce(int batches, int valueBytes) {
        for (int i = 0; i < batches; i++) {
            var batch = Batches.of("x".repeat(valueBytes));
            batchBytes = batch.readableBytes();
            leader.append(batch);
        }
        node.sync();
        loop.runDue();
    }

    private void produceEvery10Ms(int times) {
        for (int i = 0; i < times; i++) {
            produce(1, 10);
            loop.advanceMs(10);
        }
    }

    private int firstReplyTo(String clientId) {
        var reply = handler.handle(request(0).setMaxWaitMs(0), call(clientId));
        loop.runDue();
        return recordsIn(reply.join());
    }

    private Call call(String clientId) {
        return new Call((short) 12, clientId, Calls.of(12, loop).caller(), loop, 0, Runnable::run);
    }

    private static FetchRequestData request(long offset) {
        var partition =
                new FetchRequestData.FetchPartition().setFetchOffset(offset).setPartitionMaxBytes(1 << 20);
        var topic = new FetchRequestData.FetchTopic().setTopic("orders").setPartitions(List.of(partition));
        return new FetchRequestData().setMaxWaitMs(WAIT_MS).setMinBytes(1).setTopics(List.of(topic));
    }

    private int recordsIn(FetchResponseData reply) {
        var result = reply.responses().get(0).partitions().get(0);
        assertThat(result.errorCode()).isZero();
        int sizeBytes = result.records().sizeInBytes();
        if (result.records() instanceof SliceRecords sliced) {
            sliced.slice().close();
        }
        return sizeBytes == 0 ? 0 : sizeBytes / batchBytes;
    }

    /** Fetches from the start for ever, and takes some time over each reply. */
    private final class Reader {
        final List<Long> servedAtMs = new ArrayList<>();
        long offset;

        private final String clientId;
        private final long thinkMs;

        Reader(String clientId) {
            this(clientId, 1);
        }

        Reader(String clientId, long thinkMs) {
            this.clientId = clientId;
            this.thinkMs = thinkMs;
            fetch();
        }

        /** A reply that is an error, or comes after the fetch's wait, fails the test from the clock. */
        private void fetch() {
            var reply = handler.handle(request(offset), call(clientId));
            loop.schedule(WAIT_MS + 1, () -> assertThat(reply).isDone());
            var unused = reply.whenComplete((data, failure) -> loop.execute(() -> take(reply.join())));
        }

        private void take(FetchResponseData reply) {
            int records = recordsIn(reply);
            if (records > 0) {
                offset += records;
                servedAtMs.add(loop.monotonicMs());
            }
            loop.schedule(thinkMs, this::fetch);
        }
    }
}
