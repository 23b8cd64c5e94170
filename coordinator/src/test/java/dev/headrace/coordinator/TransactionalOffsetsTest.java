package dev.headrace.coordinator;

import static dev.headrace.coordinator.FakeCluster.RETENTION_MS;
import static dev.headrace.coordinator.FakeCluster.SWEEP_MS;
import static dev.headrace.coordinator.GroupScenario.GROUP;
import static org.apache.kafka.common.protocol.Errors.COORDINATOR_LOAD_IN_PROGRESS;
import static org.apache.kafka.common.protocol.Errors.ILLEGAL_GENERATION;
import static org.apache.kafka.common.protocol.Errors.INVALID_PRODUCER_EPOCH;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_MEMBER_ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.group.GroupRouter;
import dev.headrace.coordinator.offsets.OffsetTransactions;
import dev.headrace.coordinator.steer.Seek;
import dev.headrace.coordinator.transaction.Enrolment;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.records.Marker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestPartition;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestPartition;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestTopic;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionalOffsetsTest {
    private static final String UNSTABLE = "UNSTABLE_OFFSET_COMMIT";

    private final GroupScenario group = new GroupScenario();
    private final EpochLog log = new EpochLog();
    private final List<Enrolment> enrolments = new ArrayList<>();
    private CompletableFuture<Errors> verdict = CompletableFuture.completedFuture(NONE);

    @BeforeEach
    void moveCoordinator() {
        log.compactBelow(log.endOffset());
        group.coordinator.lead(0, log.elect(0));
        group.scheduler.runDue();
    }

    @ParameterizedTest
    @CsvSource({"true, 20", "false, 10"})
    void anOffsetIsPendingThroughCompactionAndMovesUntilItsMarker(boolean commit, String outcome) {
        commitPlainly(10);
        assertThat(send(request(1, 0, 20), 4)).isEqualTo(NONE);
        moveCoordinator();

        assertThat(group.committed("orders")).isEqualTo(10);
        assertThat(stable()).isEqualTo(UNSTABLE);
        assertThat(stable(null)).isEqualTo(UNSTABLE);

        assertThat(mark(new Marker(1, (short) 0, commit, 0, false))).isEqualTo(NONE);
        assertThat(stable()).isEqualTo(outcome);
        moveCoordinator();
        assertThat(stable()).isEqualTo(outcome);
    }

    @ParameterizedTest
    @CsvSource({"4, false", "5, true", "6, true"})
    void onlyTheNewProtocolAddsThePartitionByItself(int version, boolean adds) {
        assertThat(send(request(7, 3, 20), version)).isEqualTo(NONE);

        var home = new PartitionId(group.cluster.topic(Topic.OFFSETS).id(), 0);
        assertThat(enrolments).containsExactly(new Enrolment("t7", 7, (short) 3, List.of(home), adds));
    }

    @ParameterizedTest
    @CsvSource({
        "TRANSACTION_ABORTABLE, 4, TRANSACTION_ABORTABLE",
        "TRANSACTION_ABORTABLE, 3, INVALID_TXN_STATE",
        "PRODUCER_FENCED, 5, INVALID_PRODUCER_EPOCH",
        "INVALID_PRODUCER_ID_MAPPING, 5, INVALID_PRODUCER_ID_MAPPING",
        "NOT_COORDINATOR, 5, COORDINATOR_LOAD_IN_PROGRESS",
        "CONCURRENT_TRANSACTIONS, 1, COORDINATOR_NOT_AVAILABLE"
    })
    void whatIsNotVerifiedIsNotStored(Errors answer, int version, Errors told) {
        verdict = CompletableFuture.completedFuture(answer);

        assertThat(send(request(1, 0, 20), version)).isEqualTo(told);
        assertThat(log.endOffset()).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "5, false, COORDINATOR_LOAD_IN_PROGRESS, -1",
        "6, true, INVALID_PRODUCER_EPOCH, -1",
        "5, true, NONE, UNSTABLE_OFFSET_COMMIT"
    })
    void aMarkerVoidsAVerificationUnlessItEndsTheTransactionBefore(
            short markerEpoch, boolean bumped, Errors told, String left) {
        verdict = new CompletableFuture<>();
        var reply = begin(request(1, 5, 20), 5);

        mark(new Marker(1, markerEpoch, true, 0, bumped));
        verdict.complete(NONE);

        assertThat(errorOf(reply)).isEqualTo(told);
        assertThat(stable()).isEqualTo(left);
    }

    @Test
    void aVerificationDoesNotOutliveItsCoordinator() {
        verdict = new CompletableFuture<>();
        var reply = begin(request(1, 0, 20), 4);

        moveCoordinator();
        verdict.complete(NONE);

        assertThat(errorOf(reply)).isEqualTo(Errors.NOT_COORDINATOR);
        assertThat(stable()).isEqualTo("-1");
    }

    @Test
    void aDeposedCoordinatorCallsNoOffsetStable() {
        commitPlainly(10);
        log.elect(0);

        var reply = group.coordinator.fetchOffsets(new OffsetFetchRequestGroup().setGroupId(GROUP), true, (short) 9);
        group.scheduler.runDue();
        assertThat(reply).isNotDone();

        group.coordinator.resign(0);
        assertThat(group.answer(reply).errorCode()).isEqualTo(Errors.NOT_COORDINATOR.code());
    }

    @Test
    void lateAndRepeatedMarkersLeaveTheNextTransactionOpen() {
        send(request(1, 4, 20), 5);
        mark(new Marker(1, (short) 5, true, 2, true));
        send(request(1, 5, 30), 5);
        moveCoordinator();

        assertThat(mark(new Marker(1, (short) 5, true, 2, true))).isEqualTo(NONE);
        assertThat(mark(new Marker(1, (short) 4, true, 2, true))).isEqualTo(INVALID_PRODUCER_EPOCH);
        assertThat(mark(new Marker(1, (short) 5, true, 1, false))).isEqualTo(Errors.TRANSACTION_COORDINATOR_FENCED);
        assertThat(stable()).isEqualTo(UNSTABLE);

        mark(new Marker(1, (short) 6, false, 2, true));
        assertThat(stable()).isEqualTo("20");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void theOffsetThatWasSentLaterStandsWhicheverCommitsFirst(int first) {
        send(request(1, 0, 20), 4);
        send(request(2, 0, 15), 4);

        commitTransaction(first);
        moveCoordinator();
        assertThat(stable()).isEqualTo(first == 1 ? UNSTABLE : "15");
        commitTransaction(3 - first);

        assertThat(stable()).isEqualTo("15");
    }

    @ParameterizedTest
    @CsvSource({"seek, 5", "commit, 5", "delete offset, -1", "delete group, -1"})
    void whatComesLaterVoidsAPendingOffset(String action, String outcome) {
        commitPlainly(10);
        send(request(1, 0, 20), 4);

        switch (action) {
            case "seek" -> seek(5);
            case "commit" -> commitPlainly(5);
            case "delete offset" -> deleteOffset();
            default -> group.answer(group.coordinator.delete(GROUP));
        }

        assertThat(stable()).isEqualTo(outcome);
        moveCoordinator();
        commitTransaction(1);
        assertThat(stable()).isEqualTo(outcome);
    }

    @Test
    void aMemberThatASeekHasMovedCannotSendItsOffsetsAgain() {
        Client a = group.client("a");
        group.stabilize(a);
        var request = request(1, 0, 20).setMemberId(group.memberIds().get(0)).setGenerationIdOrMemberEpoch(1);
        assertThat(send(request, 4)).isEqualTo(NONE);

        seek(5);

        assertThat(send(request, 4)).isEqualTo(UNKNOWN_MEMBER_ID);
        commitTransaction(1);
        assertThat(stable()).isEqualTo("5");
    }

    @Test
    void aClassicGroupFencesOnlyProducersThatNameAMemberEvenWhileItAssigns() {
        group.gather(group.client("a"));
        String member = group.memberIds().get(0);

        assertThat(send(request(1, 0, 20), 4)).isEqualTo(NONE);
        assertThat(send(from(member, 1), 4)).isEqualTo(NONE);
        assertThat(send(from(member, 0), 4)).isEqualTo(ILLEGAL_GENERATION);
        assertThat(send(from("stranger", 1), 4)).isEqualTo(UNKNOWN_MEMBER_ID);
    }

    @Test
    void aServerAssignedGroupFencesByEpochInTheWordsOfEachVersion() {
        group.reconcile(group.beater("a"));
        var member = group.describeAssigned(GROUP).members().get(0);

        assertThat(send(request(1, 0, 20), 3)).isEqualTo(NONE);
        assertThat(send(from(member.memberId(), member.memberEpoch()), 3)).isEqualTo(NONE);
        assertThat(send(from(member.memberId(), member.memberEpoch() + 1), 5)).isEqualTo(ILLEGAL_GENERATION);
        assertThat(send(from(member.memberId(), member.memberEpoch() + 1), 6)).isEqualTo(Errors.STALE_MEMBER_EPOCH);
    }

    @Test
    void aMemberOfAMissingGroupAndTheEmptyGroupIdAreRefused() {
        assertThat(send(from("a", 1), 5)).isEqualTo(ILLEGAL_GENERATION);
        assertThat(send(from("a", 1), 6)).isEqualTo(Errors.GROUP_ID_NOT_FOUND);
        assertThat(send(request(1, 0, 20).setGroupId(""), 6)).isEqualTo(Errors.INVALID_GROUP_ID);
    }

    @Test
    void nothingExpiresWhileItIsInATransactionAndEverythingAfterwards() {
        commitPlainly(10);
        send(request(1, 0, 20), 4);

        group.advanceMs(RETENTION_MS + 2 * SWEEP_MS);
        assertThat(group.committed("orders")).isEqualTo(10);

        commitTransaction(1);
        assertThat(stable()).isEqualTo("20");
        group.advanceMs(OffsetTransactions.FENCE_LIFETIME_MS + SWEEP_MS);
        moveCoordinator();
        assertThat(log.recordCount()).isZero();
    }

    @Test
    void aGroupWithOnlyPendingOffsetsStaysUntilTheirTopicIsDeleted() {
        send(request(1, 0, 20), 4);

        group.advanceMs(RETENTION_MS + 2 * SWEEP_MS);
        assertThat(group.list(new ListGroupsRequestData())).containsExactly(GROUP);

        group.cluster.delete("orders");
        group.advanceMs(SWEEP_MS);
        moveCoordinator();
        assertThat(log.recordCount()).isZero();
    }

    @Test
    void aMarkerThatIsTooLargeForOneBatchIsFinishedByItsRepeat() {
        int half = OffsetTransactions.MAX_PENDING / 2;
        group.cluster.grow("orders", 2 * half);
        for (int from : List.of(0, half)) {
            var request = request(1, 0, 0);
            request.topics()
                    .get(0)
                    .setPartitions(IntStream.range(from, from + half)
                            .mapToObj(index -> partition(index, 20))
                            .toList());
            assertThat(send(request, 5)).isEqualTo(NONE);
        }
        assertThat(send(request(2, 0, 30), 5)).isEqualTo(COORDINATOR_LOAD_IN_PROGRESS);
        var marker = new Marker(1, (short) 1, true, 0, true);

        log.acknowledgesAtOnce = false;
        var unused = group.coordinator.endTransaction(0, marker);
        group.scheduler.runDue();
        log.acknowledgesAtOnce = true;
        group.coordinator.lead(0, log.elect(3));
        group.scheduler.runDue();
        assertThat(committedCount()).isBetween(1, half);

        assertThat(mark(marker)).isEqualTo(NONE);
        assertThat(committedCount()).isEqualTo(2 * half);
        assertThat(send(request(2, 0, 30), 5)).isEqualTo(NONE);
    }

    private int committedCount() {
        return group.answer(
                group.coordinator.call(GROUP, host -> host.offsetsOf(GROUP).size()));
    }

    private TxnOffsetCommitRequestData from(String memberId, int epoch) {
        return request(1, 0, 20).setMemberId(memberId).setGenerationIdOrMemberEpoch(epoch);
    }

    private TxnOffsetCommitRequestData request(long producerId, int epoch, long offset) {
        var topic = new TxnOffsetCommitRequestTopic()
                .setName("orders")
                .setTopicId(group.cluster.topic("orders").id())
                .setPartitions(List.of(partition(0, offset)));
        return new TxnOffsetCommitRequestData()
                .setTransactionalId("t" + producerId)
                .setGroupId(GROUP)
                .setProducerId(producerId)
                .setProducerEpoch((short) epoch)
                .setTopics(List.of(topic));
    }

    private static TxnOffsetCommitRequestPartition partition(int index, long offset) {
        return new TxnOffsetCommitRequestPartition().setPartitionIndex(index).setCommittedOffset(offset);
    }

    private CompletableFuture<TxnOffsetCommitResponseData> begin(TxnOffsetCommitRequestData request, int version) {
        var reply = group.coordinator.commitInTransaction(request, (short) version, enrolment -> {
            enrolments.add(enrolment);
            return verdict.thenApply(error -> Map.of(enrolment.partitions().get(0), error));
        });
        group.scheduler.runDue();
        return reply;
    }

    private Errors send(TxnOffsetCommitRequestData request, int version) {
        return errorOf(begin(request, version));
    }

    private Errors errorOf(CompletableFuture<TxnOffsetCommitResponseData> reply) {
        return Errors.forCode(
                group.answer(reply).topics().get(0).partitions().get(0).errorCode());
    }

    private Errors mark(Marker marker) {
        return group.answer(
                GroupRouter.orElse(group.coordinator.endTransaction(0, marker), done -> NONE, Refusal::error));
    }

    private void commitTransaction(long producerId) {
        assertThat(mark(new Marker(producerId, (short) 0, true, 0, false))).isEqualTo(NONE);
    }

    private void commitPlainly(long offset) {
        assertThat(group.commit(GroupScenario.commitRequest("orders", 0, offset), 9))
                .containsExactly(NONE);
    }

    private void seek(long offset) {
        var partition = new PartitionId(group.cluster.topic("orders").id(), 0);
        group.answer(group.coordinator.call(GROUP, host -> Seek.decide(host, GROUP, Map.of(partition, offset), false)));
    }

    private void deleteOffset() {
        var request = new OffsetDeleteRequestData().setGroupId(GROUP);
        request.topics()
                .add(new OffsetDeleteRequestTopic()
                        .setName("orders")
                        .setPartitions(List.of(new OffsetDeleteRequestPartition())));
        group.answer(group.coordinator.deleteOffsets(request));
    }

    /** What a consumer is told of orders-0: an offset or an error. */
    private String stable() {
        return stable(List.of(new OffsetFetchRequestTopics().setName("orders").setPartitionIndexes(List.of(0))));
    }

    private String stable(List<OffsetFetchRequestTopics> topics) {
        var request = new OffsetFetchRequestGroup().setGroupId(GROUP).setTopics(topics);
        var told = group.answer(group.coordinator.fetchOffsets(request, true, (short) 9))
                .topics()
                .get(0)
                .partitions()
                .get(0);
        return told.errorCode() == 0
                ? Long.toString(told.committedOffset())
                : Errors.forCode(told.errorCode()).name();
    }
}
