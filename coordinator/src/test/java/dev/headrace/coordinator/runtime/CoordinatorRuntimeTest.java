package dev.headrace.coordinator.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.protocol.Errors.COORDINATOR_LOAD_IN_PROGRESS;
import static org.apache.kafka.common.protocol.Errors.COORDINATOR_NOT_AVAILABLE;
import static org.apache.kafka.common.protocol.Errors.NOT_COORDINATOR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.runtime.CoordinatorRuntime.Definition;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.Refusal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CoordinatorRuntimeTest {
    private static final String MEGABYTE = "x".repeat(1 << 20);

    private static final class Diary implements StateMachine<String> {
        final List<String> lines = new ArrayList<>();
        final Effects<String> effects;

        Diary(Effects<String> effects) {
            this.effects = effects;
        }

        @Override
        public void apply(String line) {
            lines.add(line);
        }

        @Override
        public void start() {}
    }

    private static final class Lines implements RecordCodec<String> {
        @Override
        public SimpleRecord encode(String line, long timestampMs) {
            return new SimpleRecord(timestampMs, line.getBytes(UTF_8), new byte[0]);
        }

        @Override
        public String decode(ByteBuffer key, ByteBuffer value) {
            String line = UTF_8.decode(key).toString();
            if (line.equals("from the future")) {
                throw new UnreadableRecordException("has the unknown type 9");
            }
            return line;
        }
    }

    private final FakeScheduler scheduler = new FakeScheduler();
    private final FakeLog log = new FakeLog();
    private final CoordinatorRuntime<Diary, String> runtime =
            new CoordinatorRuntime<>(new Definition<Diary, String>("diary", new Lines(), Diary::new), scheduler);

    @BeforeEach
    void lead() {
        log.acknowledgesAtOnce = false;
        runtime.lead(0, log);
        scheduler.runDue();
    }

    @Test
    void aWriteIsAnsweredOnlyOnceItIsAcknowledged() {
        var written = run(write("a"));
        assertThat(written).isNotDone();

        acknowledge(1);

        assertThat(written).isCompleted();
    }

    @Test
    void anActionThatAwaitsAcknowledgementRunsOnlyIfThatComes() {
        var told = new ArrayList<String>();
        for (String line : List.of("kept", "lost")) {
            var unused = run(runtime.call(0, diary -> {
                diary.effects.onceAcknowledged(() -> told.add(line));
                diary.effects.write(line);
                return line;
            }));
        }
        assertThat(told).isEmpty();

        acknowledge(1);
        runtime.resign(0);
        scheduler.runDue();
        acknowledge(1);

        assertThat(told).containsExactly("kept");
    }

    @Test
    void readsAndRefusalsWaitForTheWritesTheySaw() {
        var written = write("a");
        var read = read();
        var refused = run(runtime.call(0, diary -> {
            throw new Refusal(Errors.NON_EMPTY_GROUP, "there is a line");
        }));
        assertThat(List.of(written, read, refused)).noneMatch(CompletableFuture::isDone);

        acknowledge(1);

        assertThat(read).isCompletedWithValue(List.of("a"));
        assertThat(refusalOf(refused).error()).isEqualTo(Errors.NON_EMPTY_GROUP);
    }

    @Test
    void aReplyAlsoWaitsForWhatItsDecisionWritesAfterIt() {
        var answered = run(runtime.<String>callAndHold(0, (diary, reply) -> {
            reply.send("yes");
            diary.effects.write("a");
        }));
        assertThat(answered).isNotDone();

        acknowledge(1);

        assertThat(answered).isCompletedWithValue("yes");
    }

    @Test
    void requestsThatArriveTogetherShareABatchAndBatchesOverlap() {
        var together = List.of(write("a"), write("b"), run(write("c", "d")));
        var later = run(write("e"));
        assertThat(log.recordsPerBatch()).containsExactly(4, 1);

        acknowledge(1);

        assertThat(together).allMatch(CompletableFuture::isDone);
        assertThat(later).isNotDone();
    }

    @Test
    void aDecisionIsNeverSplitButAFullBatchTakesNoMore() {
        var first = write(MEGABYTE, MEGABYTE, "a");
        var second = run(write("b"));

        assertThat(log.recordsPerBatch()).containsExactly(3, 1);
        acknowledge(2);
        assertThat(List.of(first, second)).allMatch(CompletableFuture::isDone);
    }

    @Test
    void anOversizedDecisionWritesNothingUnlessItMayBeSplit() {
        List<String> lines = Collections.nCopies(17, MEGABYTE);

        assertThat(run(runtime.call(0, diary -> diary.effects.tryWrite(lines)))).isCompletedWithValue(false);
        assertThat(run(read())).isCompletedWithValue(List.of());

        var split = run(runtime.call(0, diary -> {
            diary.effects.writeInPieces(lines);
            return diary.lines.size();
        }));
        acknowledge(16);
        assertThat(split).isNotDone();
        acknowledge(1);
        assertThat(split).isCompletedWithValue(17);
    }

    @Test
    void aFailedWriteLeavesExactlyWhatReachedTheLog() {
        var survivor = run(write("a"));
        var lost = run(write("b"));

        log.failWrites(1);
        scheduler.runDue();

        assertThat(refusalOf(survivor).error()).isEqualTo(COORDINATOR_NOT_AVAILABLE);
        assertThat(refusalOf(lost).error()).isEqualTo(COORDINATOR_NOT_AVAILABLE);
        assertThat(refusalOf(run(read())).error()).isEqualTo(COORDINATOR_NOT_AVAILABLE);
        assertThat(readAfterReload()).containsExactly("a");
    }

    @Test
    void nothingOvertakesABatchThatTheLogRefused() {
        log.appendsToRefuse = 1;
        var refused = write(MEGABYTE);
        var builtOnIt = run(write("b"));

        assertThat(List.of(refused, builtOnIt)).allMatch(CompletableFuture::isCompletedExceptionally);
        assertThat(readAfterReload()).isEmpty();
    }

    @Test
    void aWriteThatHangsFailsAndTheReloadWaitsForIt() {
        var hanging = run(write("a"));

        scheduler.advanceMs(WritePipeline.WRITE_TIMEOUT_MS + Shard.FIRST_RETRY_MS);

        assertThat(refusalOf(hanging).error()).isEqualTo(COORDINATOR_NOT_AVAILABLE);
        assertThat(refusalOf(run(read())).error()).isEqualTo(COORDINATOR_LOAD_IN_PROGRESS);
        acknowledge(1);
        assertThat(run(read())).isCompletedWithValue(List.of("a"));
    }

    @Test
    void aBugHalfWayThroughADecisionStoresNoneOfIt() {
        var broken = run(runtime.call(0, diary -> {
            diary.effects.write("half");
            throw new IllegalStateException("a bug that this test plants");
        }));

        assertThat(refusalOf(broken).error()).isEqualTo(COORDINATOR_NOT_AVAILABLE);
        assertThat(readAfterReload()).isEmpty();
    }

    @Test
    void theEndOfAnEpochAnswersEverythingAndLeavesNoTimer() {
        var inFlight = write("a");
        var held = run(runtime.callAndHold(
                0,
                (diary, reply) -> diary.effects.alarm(() -> reply.send("late")).ringIn(1_000)));

        runtime.resign(0);
        scheduler.runDue();

        assertThat(refusalOf(inFlight).error()).isEqualTo(NOT_COORDINATOR);
        assertThat(refusalOf(held).error()).isEqualTo(NOT_COORDINATOR);
        assertThat(refusalOf(run(read())).error()).isEqualTo(NOT_COORDINATOR);
        assertThat(scheduler.pendingTasks()).isZero();
    }

    @Test
    void aNewLeaderServesOnlyOnceItsWholeLogIsAcknowledged() {
        var oldEpoch = run(write("a"));

        runtime.lead(0, log);

        assertThat(refusalOf(run(read())).error()).isEqualTo(COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(refusalOf(run(runtime.callAll(diary -> 1))).error()).isEqualTo(COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(refusalOf(oldEpoch).error()).isEqualTo(NOT_COORDINATOR);
        acknowledge(1);
        assertThat(run(read())).isCompletedWithValue(List.of("a"));
        assertThat(scheduler.pendingTasks()).isZero();
    }

    @Test
    void aLoadThatOutlivesItsEpochServesNothing() {
        var oldEpoch = run(write("a"));
        runtime.lead(0, log);
        runtime.resign(0);
        scheduler.runDue();

        acknowledge(1);

        assertThat(oldEpoch).isCompletedExceptionally();
        assertThat(refusalOf(run(read())).error()).isEqualTo(NOT_COORDINATOR);
        assertThat(scheduler.pendingTasks()).isZero();
    }

    @Test
    void aFailedReadIsTriedAgain() {
        log.addAcknowledged(MemoryRecords.withRecords(Compression.NONE, new Lines().encode("a", 0)));
        log.readsToFail = 1;
        runtime.lead(0, log);

        assertThat(readAfterReload()).containsExactly("a");
    }

    @Test
    void aNewerRecordStopsItsPartitionAndNoOther() {
        log.addAcknowledged(MemoryRecords.withRecords(Compression.NONE, new Lines().encode("from the future", 0)));
        runtime.lead(0, log);
        runtime.lead(1, new FakeLog());
        scheduler.advanceMs(60_000);

        Refusal refusal = refusalOf(run(write("a")));

        assertThat(refusal.error()).isEqualTo(COORDINATOR_NOT_AVAILABLE);
        assertThat(refusal).hasMessageContainingAll("diary-0", "offset 0", "unknown type 9", "newer release");
        assertThat(log.batchCount()).isOne();
        assertThat(run(runtime.call(1, diary -> "served"))).isCompletedWithValue("served");
    }

    @Test
    void aTransactionalBatchIsNotTakenForCommitted() {
        log.addAcknowledged(
                MemoryRecords.withTransactionalRecords(Compression.NONE, 7, (short) 0, 0, new Lines().encode("a", 0)));
        runtime.lead(0, log);
        scheduler.runDue();

        assertThat(refusalOf(run(read()))).hasMessageContaining("belongs to a transaction");
    }

    @Test
    void requestsAreRefusedWhileTooMuchIsUnacknowledged() {
        var accepted =
                IntStream.range(0, 32).mapToObj(i -> run(write(MEGABYTE))).toList();

        assertThat(refusalOf(run(write("a"))).error()).isEqualTo(COORDINATOR_NOT_AVAILABLE);

        acknowledge(32);
        assertThat(accepted).allMatch(CompletableFuture::isDone);
        assertThat(run(read()).join()).hasSize(32);
    }

    @Test
    void theQueueHasALimit() {
        var queued = IntStream.range(0, CoordinatorRuntime.MAX_OPEN_REQUESTS)
                .mapToObj(i -> read())
                .toList();

        assertThat(refusalOf(read()).error()).isEqualTo(COORDINATOR_NOT_AVAILABLE);

        scheduler.runDue();
        assertThat(queued.get(queued.size() - 1)).isCompleted();
        assertThat(run(read())).isCompleted();
    }

    @Test
    void aClosedRuntimeLeadsNothing() {
        var closed = runtime.close();
        runtime.lead(0, log);

        assertThat(refusalOf(run(read())).error()).isEqualTo(NOT_COORDINATOR);
        assertThat(closed).isCompleted();
    }

    private CompletableFuture<Boolean> write(String... lines) {
        return runtime.call(0, diary -> diary.effects.tryWrite(List.of(lines)));
    }

    private CompletableFuture<List<String>> read() {
        return runtime.call(0, diary -> List.copyOf(diary.lines));
    }

    private List<String> readAfterReload() {
        scheduler.advanceMs(Shard.FIRST_RETRY_MS);
        return run(read()).getNow(null);
    }

    private <T> CompletableFuture<T> run(CompletableFuture<T> request) {
        scheduler.runDue();
        return request;
    }

    private void acknowledge(int batches) {
        log.acknowledge(batches);
        scheduler.runDue();
    }

    private static Refusal refusalOf(CompletableFuture<?> request) {
        assertThat(request).isCompletedExceptionally();
        return (Refusal) request.handle((value, failure) -> failure).join();
    }
}
