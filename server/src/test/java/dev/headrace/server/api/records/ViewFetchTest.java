package dev.headrace.server.api.records;

import static dev.headrace.server.api.records.ViewedLog.SOURCE;
import static dev.headrace.server.api.records.ViewedLog.batchesIn;
import static dev.headrace.server.api.records.ViewedLog.offsetsIn;
import static dev.headrace.server.api.records.ViewedLog.record;
import static dev.headrace.server.api.records.ViewedLog.request;
import static org.apache.kafka.common.record.internal.CompressionType.NONE;
import static org.apache.kafka.common.record.internal.CompressionType.ZSTD;
import static org.apache.kafka.common.requests.ListOffsetsRequest.EARLIEST_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.LATEST_TIMESTAMP;
import static org.apache.kafka.common.requests.ListOffsetsRequest.MAX_TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ViewFilter;
import dev.headrace.protocol.FakeScheduler;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ViewFetchTest {
    private static final int AMPLE = 1 << 20;
    private static final int WAIT_MS = 500;

    @AutoClose
    private final ViewedLog log = new ViewedLog(Map.of());

    @BeforeEach
    void createView() {
        log.createView("eu", new ViewFilter.Tags("tag", Set.of("de")));
    }

    private void put(String... tags) {
        put(NONE, tags.length, 10, i -> tags[i]);
    }

    private void put(CompressionType codec, int count, int valueBytes, IntFunction<String> tags) {
        String value = "v".repeat(valueBytes);
        log.append(
                codec,
                IntStream.range(0, count)
                        .mapToObj(i -> record(1, "k", value, tags.apply(i)))
                        .toArray(SimpleRecord[]::new));
    }

    private void index() {
        log.passTime();
        put("us");
        log.passTime();
    }

    private static FetchRequestData patient(long offset) {
        return request("eu", offset, AMPLE).setMaxWaitMs(WAIT_MS);
    }

    private static long nextOffset(PartitionData result) {
        var batches = batchesIn(result);
        return batches.get(batches.size() - 1).nextOffset();
    }

    @Test
    void viewsAreFilteredOnTheirOwnThreadsAndTheirSourceIsServedWithout() {
        put("de", "us");

        assertThat(log.start(request(SOURCE, 0, AMPLE))).isCompleted();
        var reply = log.start(request("eu", 0, AMPLE));
        log.loop.runDue();
        log.disk.runDue();
        assertThat(log.count("records_judged")).isZero();

        assertThat(offsetsIn(log.resultOf(reply, 0))).containsExactly(0L);
    }

    @Test
    void aLongPollSitsOutRecordsThatDoNotMatchAndJudgesEachOnce() {
        var reply = log.start(patient(0));
        for (int i = 0; i < 5; i++) {
            put("us", "us");
            log.runThreads();
        }
        assertThat(reply).isNotDone();

        put("de");

        assertThat(offsetsIn(log.resultOf(reply, 0))).containsExactly(10L);
        assertThat(log.count("records_judged")).isEqualTo(11);
    }

    @Test
    void aWaitThatEndsWithoutAMatchMovesTheReaderOnUnderTheLogsEpoch() {
        put("us", "us", "us");
        var reply = log.start(patient(0));
        log.runThreads();
        log.loop.advanceMs(WAIT_MS - 1);
        assertThat(reply).isNotDone();
        log.loop.advanceMs(1);

        assertThat(batchesIn(log.resultOf(reply, 0))).singleElement().satisfies(batch -> {
            assertThat(batch.countOrNull()).isZero();
            assertThat(batch.nextOffset()).isEqualTo(3);
            assertThat(batch.partitionLeaderEpoch()).isEqualTo(log.leader.epoch());
        });
    }

    @Test
    void aFetchScansALimitedAmountAndAReaderThatStaysPutStillGetsAcross() {
        for (int i = 0; i < 12; i++) {
            put(ZSTD, 100, 10_000, n -> "us");
        }
        put("de");

        assertThat(nextOffset(log.fetch(patient(0))))
                .as("4 MiB and the batch that passes them")
                .isEqualTo(500);
        assertThat(nextOffset(log.fetch(patient(0)))).isEqualTo(1_000);
        assertThat(offsetsIn(log.fetch(patient(0)))).containsExactly(1_200L);
        assertThat(log.count("records_judged")).isEqualTo(1_201);
    }

    @Test
    void aReaderThatStaysPutOutlivesTheRemovalOfWhatItWouldHaveSkipped() {
        put("de", "us", "us");
        log.fetch(request("eu", 1, AMPLE));
        put("de");
        var removed = log.leader.deleteBefore(3);
        log.node.sync();
        removed.join();

        assertThat(offsetsIn(log.fetch(patient(1)))).containsExactly(3L);
        assertThat(log.fetch(patient(0)).errorCode()).isEqualTo(Errors.OFFSET_OUT_OF_RANGE.code());
    }

    @Test
    void anIndexedLogIsMostlyNotRead() {
        for (int i = 0; i < 20; i++) {
            put(NONE, 100, 1_000, n -> n == 7 ? "de" : "us");
        }
        index();

        assertThat(offsetsIn(log.fetch(patient(0)))).hasSize(20);
        assertThat(log.count("records_judged")).isEqualTo(21);
        assertThat(log.count("read_bytes")).as("of 2 MB").isLessThan(60_000);
    }

    @Test
    void aTagWithTheSameHashIsNotShown() {
        put("t66529");
        put("de");
        index();

        assertThat(offsetsIn(log.fetch(patient(0)))).containsExactly(1L);
        assertThat(log.count("records_judged")).as("the index offers the twin").isEqualTo(3);
    }

    @Test
    void matchesOfACompressedBatchStayCompressed() {
        put(ZSTD, 100, 10_000, n -> n == 0 ? "us" : "de");

        PartitionData result = log.fetch(patient(0));

        assertThat(offsetsIn(result)).hasSize(99);
        assertThat(result.records().sizeInBytes()).isLessThan(10_000);
    }

    @Test
    void aReplyHoldsAMebibyteOfMatchesWhateverTheReaderAllows() {
        for (int i = 0; i < 5; i++) {
            put(NONE, 40, 10_000, n -> "de");
        }

        assertThat(offsetsIn(log.fetch(
                        request("eu", 0, 50 * AMPLE).setMinBytes(10 * AMPLE).setMaxWaitMs(WAIT_MS))))
                .hasSize(80);
    }

    @Test
    void aBatchThatTakesAllTheRoomAndTheWholeBudgetGoesOutBelowTheReadersMinimum() {
        put(ZSTD, 500, 10_000, n -> n == 7 ? "de" : "us");
        var reply = log.start(request("eu", 0, 10).setMinBytes(AMPLE).setMaxWaitMs(WAIT_MS));
        log.runThreads();
        log.loop.advanceMs(WAIT_MS);

        assertThat(offsetsIn(log.resultOf(reply, 0))).containsExactly(7L);
    }

    @Test
    void onceAReplyIsFullItsOtherPartitionsAreNotRead() {
        log.createView("twin", new ViewFilter.Tags("tag", Set.of("de")));
        for (int i = 0; i < 3; i++) {
            put(NONE, 40, 10_000, n -> "de");
        }
        FetchRequestData both = request("eu", 0, AMPLE);
        both.topics().add(ViewedLog.topic("twin", 0, AMPLE));
        var reply = log.start(both);

        assertThat(offsetsIn(log.resultOf(reply, 0))).hasSize(80);
        assertThat(offsetsIn(log.resultOf(reply, 1))).isEmpty();
        assertThat(log.count("records_judged")).isEqualTo(120);
    }

    @Test
    void repliesAreSmallAndPromptWhileStalledReadersHoldTheNodesMemoryForMatches() {
        for (int i = 0; i < 100; i++) {
            put(NONE, 1, 10_000, n -> "de");
        }
        var stalled = new FakeScheduler();
        for (int i = 0; i < 34; i++) {
            assertThat(offsetsIn(log.resultOf(log.start(patient(0), stalled), 0)))
                    .hasSize(100);
        }

        assertThat(offsetsIn(log.fetch(patient(0)))).hasSize(3);
        assertThat(offsetsIn(log.fetch(patient(99).setMinBytes(AMPLE)))).hasSize(1);

        stalled.runDue();
        assertThat(offsetsIn(log.fetch(patient(0)))).hasSize(100);
    }

    @Test
    void aPartitionWithoutMatchesDoesNotCostTheNextItsOversizedFirstBatch() {
        log.createView("none", new ViewFilter.Tags("tag", Set.of("xx")));
        put(NONE, 1, 5_000, n -> "de");
        FetchRequestData both = request("none", 0, 100);
        both.topics().add(ViewedLog.topic("eu", 0, 100));

        assertThat(offsetsIn(log.resultOf(log.start(both), 1))).containsExactly(0L);
    }

    @Test
    void recordsOnWhichAnExpressionFailsAreCountedAndNotShown() {
        log.createView("large", new ViewFilter.Where("value.amount > 100"));
        log.append(
                NONE,
                record(1, "k", "{}"),
                record(1, "k", "{\"amount\": 101}"),
                record(1, "k", "text"),
                record(1, "k", "{\"amount\": 1}"));

        assertThat(offsetsIn(log.fetch(request("large", 0, AMPLE)))).containsExactly(1L);
        assertThat(log.count("failures")).isEqualTo(2);
    }

    @Test
    void aSlowExpressionEndsAFetchInsideABatchAndTheNextGoesOnFromThere() {
        log.createView("all", new ViewFilter.Where("key == 'k'"));
        log.evaluationNanos = 20_000_000;
        put(ZSTD, 5, 10, n -> "us");

        PartitionData first =
                log.fetch(request("all", 0, AMPLE).setMinBytes(AMPLE).setMaxWaitMs(WAIT_MS));

        assertThat(offsetsIn(first)).as("50 ms and the record that passes them").containsExactly(0L, 1L, 2L);
        assertThat(offsetsIn(log.fetch(request("all", nextOffset(first), AMPLE))))
                .containsExactly(3L, 4L);
    }

    @Test
    void aViewThatIsDeletedUnderAWaitingReaderGivesItNothingMore() {
        var reply = log.start(patient(0));
        var cluster = log.node.cluster;
        cluster.topics()
                .delete(List.of(cluster.image().views().find("eu").id()), cluster.operator())
                .join();
        put("us");

        assertThat(log.resultOf(reply, 0).errorCode()).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
    }

    @Test
    void lookupsFindOnlyWhatTheViewShowsButItsEndsAreTheSources() {
        log.append(NONE, record(10, "k", "v", "us"), record(20, "k", "v", "de"), record(30, "k", "v", "us"));

        assertThat(log.lookUp("eu", 5, 0).timestamp()).isEqualTo(20);
        assertThat(log.lookUp("eu", 25, 0).offset()).isEqualTo(-1);
        assertThat(log.lookUp("eu", MAX_TIMESTAMP, 0).offset()).isEqualTo(1);
        assertThat(log.lookUp("eu", EARLIEST_TIMESTAMP, 0).offset()).isZero();
        assertThat(log.lookUp("eu", LATEST_TIMESTAMP, 0).offset()).isEqualTo(3);
    }

    @Test
    void aLookupThatWouldScanTooMuchMissesNothingOrSaysSo() {
        for (int i = 0; i < 30; i++) {
            put(ZSTD, 10, 1_000_000, n -> "us");
        }
        put("de");
        log.createView("twin", new ViewFilter.Tags("tag", Set.of("de")));

        var found = log.lookUp("eu", 0, 0);
        assertThat(found.offset()).isEqualTo(270);
        assertThat(found.timestamp()).isZero();
        assertThat(log.lookUp("twin", MAX_TIMESTAMP, 0).errorCode()).isEqualTo(Errors.POLICY_VIOLATION.code());
    }
}
