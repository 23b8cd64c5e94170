package dev.headrace.coordinator;

import static dev.headrace.coordinator.Client.SESSION_MS;
import static dev.headrace.coordinator.FakeCluster.RETENTION_MS;
import static dev.headrace.coordinator.FakeCluster.SWEEP_MS;
import static dev.headrace.coordinator.GroupScenario.GROUP;
import static org.apache.kafka.common.protocol.Errors.GROUP_ID_NOT_FOUND;
import static org.apache.kafka.common.protocol.Errors.GROUP_SUBSCRIBED_TO_TOPIC;
import static org.apache.kafka.common.protocol.Errors.ILLEGAL_GENERATION;
import static org.apache.kafka.common.protocol.Errors.INVALID_COMMIT_OFFSET_SIZE;
import static org.apache.kafka.common.protocol.Errors.INVALID_GROUP_ID;
import static org.apache.kafka.common.protocol.Errors.NONE;
import static org.apache.kafka.common.protocol.Errors.NON_EMPTY_GROUP;
import static org.apache.kafka.common.protocol.Errors.OFFSET_METADATA_TOO_LARGE;
import static org.apache.kafka.common.protocol.Errors.REBALANCE_IN_PROGRESS;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_MEMBER_ID;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_TOPIC_ID;
import static org.apache.kafka.common.protocol.Errors.UNKNOWN_TOPIC_OR_PARTITION;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestPartition;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestTopic;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OffsetsTest {
    private final GroupScenario group = new GroupScenario();
    private final Client a = group.client("a");
    private final Client b = group.client("b");
    private final Client outsider = group.client("outsider");

    @AfterEach
    void theLogRebuildsTheState() {
        group.assertLogRebuildsState();
    }

    @Test
    void aCommitWithoutMembershipCreatesASimpleGroup() {
        var request = GroupScenario.commitRequest("orders", 2, 42);
        request.topics().get(0).partitions().get(0).setCommittedLeaderEpoch(7).setCommittedMetadata("naïve\n");

        assertThat(group.commit(request, 9)).containsExactly(NONE);

        var stored = group.fetch(GROUP, null, 9).topics().get(0).partitions().get(0);
        assertThat(List.<Object>of(
                        stored.partitionIndex(),
                        stored.committedOffset(),
                        stored.committedLeaderEpoch(),
                        stored.metadata()))
                .containsExactly(2, 42L, 7, "naïve\n");
        assertThat(group.state()).isEqualTo("Empty");
        assertThat(group.log.recordsPerBatch()).containsExactly(2);
    }

    @Test
    void whatWasNeverCommittedIsMinusOneWithoutAnError() {
        var wanted = new OffsetFetchRequestTopics().setName("missing").setPartitionIndexes(List.of(0, 99));

        var reply = group.fetch("nobody", List.of(wanted), 9);

        assertThat(reply.errorCode()).isZero();
        assertThat(reply.topics().get(0).partitions())
                .hasSize(2)
                .allMatch(each -> each.committedOffset() == -1
                        && each.errorCode() == 0
                        && each.metadata().isEmpty());
    }

    @Test
    void anOutsiderGetsUnknownMemberIdWhileTheGroupHasMembers() {
        group.stabilize(a);

        assertThat(outsider.commit("orders", 1)).isEqualTo(UNKNOWN_MEMBER_ID);
    }

    @Test
    void membersCommitWhileJoiningButGetRebalanceInProgressWhileAssigning() {
        group.stabilize(a);
        b.join();
        assertThat(a.commit("orders", 1)).isEqualTo(NONE);

        a.join();

        assertThat(a.commit("orders", 2)).isEqualTo(REBALANCE_IN_PROGRESS);
        assertThat(group.committed("orders")).isOne();
    }

    @Test
    void aCommitCountsAsAHeartbeat() {
        group.stabilize(a);
        group.advanceMs(SESSION_MS - 1);
        a.commit("orders", 1);
        group.advanceMs(SESSION_MS - 1);

        assertThat(a.heartbeat()).isEqualTo(NONE);
    }

    @Test
    void aGenerationOfAMissingGroupGetsGroupIdNotFoundOrInOldVersionsIllegalGeneration() {
        var request = GroupScenario.commitRequest("orders", 0, 1).setGenerationIdOrMemberEpoch(3);

        assertThat(group.commit(request, 9)).containsExactly(GROUP_ID_NOT_FOUND);
        assertThat(group.commit(request, 8)).containsExactly(ILLEGAL_GENERATION);
    }

    @Test
    void unknownTopicOrPartitionOutranksTheGroupsError() {
        group.stabilize(a);
        var request = GroupScenario.commitRequest("missing", 0, 1);
        request.topics().addAll(GroupScenario.commitRequest("orders", 4, 1).topics());
        request.topics().addAll(GroupScenario.commitRequest("payments", 0, 1).topics());

        assertThat(group.commit(request, 9))
                .containsExactly(UNKNOWN_TOPIC_OR_PARTITION, UNKNOWN_TOPIC_OR_PARTITION, UNKNOWN_MEMBER_ID);
    }

    @Test
    void topicsGoByIdInVersionTenOrGetUnknownTopicId() {
        Uuid id = group.cluster.topic("orders").id();
        var request = GroupScenario.commitRequest("", 0, 5);
        assertThat(group.commit(request, 10)).containsExactly(UNKNOWN_TOPIC_ID);
        request.topics().get(0).setTopicId(id);
        assertThat(group.commit(request, 10)).containsExactly(NONE);

        var topics = group.fetch(
                        GROUP,
                        List.of(
                                new OffsetFetchRequestTopics()
                                        .setTopicId(new Uuid(9, 9))
                                        .setPartitionIndexes(List.of(0)),
                                new OffsetFetchRequestTopics().setTopicId(id).setPartitionIndexes(List.of(0))),
                        10)
                .topics();

        assertThat(topics.get(0).partitions().get(0).committedOffset()).isEqualTo(5);
        assertThat(topics.get(1).partitions().get(0).errorCode()).isEqualTo(UNKNOWN_TOPIC_ID.code());
    }

    @Test
    void offsetMetadataTooLargeRefusesOnlyItsPartition() {
        var request = GroupScenario.commitRequest("orders", 0, 1);
        request.topics()
                .get(0)
                .partitions()
                .add(new OffsetCommitRequestPartition().setPartitionIndex(1).setCommittedMetadata("x".repeat(4097)));

        assertThat(group.commit(request, 9)).containsExactly(NONE, OFFSET_METADATA_TOO_LARGE);
        assertThat(group.fetch(GROUP, null, 9).topics().get(0).partitions()).hasSize(1);
    }

    @Test
    void invalidCommitOffsetSizeStoresNothing() {
        var request = GroupScenario.commitRequest("orders", 0, 1);
        request.topics()
                .get(0)
                .setPartitions(Collections.nCopies(
                        4_200, new OffsetCommitRequestPartition().setCommittedMetadata("x".repeat(4096))));

        assertThat(group.commit(request, 9)).containsOnly(INVALID_COMMIT_OFFSET_SIZE);
        assertThat(group.log.batchCount()).isZero();
    }

    @Test
    void aRecreatedTopicInheritsNothingAndTheOldOffsetsLeaveTheLog() {
        outsider.commit("orders", 5);
        outsider.commit("payments", 6);

        group.cluster.delete("orders");
        group.cluster.create("orders", 4);

        assertThat(group.committed("orders")).isEqualTo(-1);
        assertThat(group.fetch(GROUP, null, 9).topics()).hasSize(1);
        assertThat(group.log.liveKeyCount()).isEqualTo(3);
        group.advanceMs(SWEEP_MS);
        assertThat(group.log.liveKeyCount()).isEqualTo(2);
    }

    @Test
    void aTopicThatIsMerelyNotKnownYetKeepsItsOffsets() {
        outsider.commit("orders", 5);
        var topic = group.cluster.topics.remove("orders");

        group.advanceMs(SWEEP_MS);
        group.cluster.topics.put("orders", topic);

        assertThat(group.committed("orders")).isEqualTo(5);
    }

    @Test
    void aSimpleGroupsOffsetsExpireOneByOneAndThenNothingIsLeft() {
        outsider.commit("orders", 1);
        group.advanceMs(SWEEP_MS);
        outsider.commit("payments", 2);

        group.advanceMs(RETENTION_MS - SWEEP_MS);
        assertThat(List.of(group.committed("orders"), group.committed("payments")))
                .containsExactly(-1L, 2L);

        group.advanceMs(SWEEP_MS);
        assertThat(group.state()).isEqualTo("Dead");
        assertThat(group.log.liveKeyCount()).isZero();
        assertThat(group.scheduler.pendingTasks()).isZero();
    }

    @Test
    void subscribedOffsetsLastUntilTheGroupHasBeenEmptyForTheRetention() {
        a.sessionMs = 100_000_000;
        group.stabilize(a);
        a.commit("orders", 1);
        a.commit("payments", 2);

        group.advanceMs(3 * RETENTION_MS);
        assertThat(List.of(group.committed("orders"), group.committed("payments")))
                .containsExactly(1L, -1L);

        a.leave();
        group.advanceMs(RETENTION_MS - SWEEP_MS);
        group.reload();
        assertThat(group.committed("orders")).isOne();
        group.advanceMs(SWEEP_MS);
        assertThat(group.committed("orders")).isEqualTo(-1);
    }

    @Test
    void anOffsetSetInALongEmptyGroupGetsItsFullRetention() {
        group.stabilize(a);
        a.commit("orders", 1);
        a.leave();
        group.advanceMs(RETENTION_MS - SWEEP_MS);
        outsider.commit("orders", 2);

        group.advanceMs(RETENTION_MS - 1);

        assertThat(group.committed("orders")).isEqualTo(2);
    }

    @Test
    void membersWhoseTopicsCannotBeReadKeepEveryOffset() {
        a.sessionMs = 100_000_000;
        a.metadata = new byte[] {0, 0, 127, -1, -1, -1};
        group.stabilize(a);
        a.commit("payments", 2);

        group.advanceMs(3 * RETENTION_MS);

        assertThat(group.committed("payments")).isEqualTo(2);
        assertThat(partitionErrorOfDeleting("payments")).isEqualTo(GROUP_SUBSCRIBED_TO_TOPIC);
    }

    @Test
    void oldVersionsChooseTheirOwnRetention() {
        group.commit(GroupScenario.commitRequest("orders", 0, 1).setRetentionTimeMs(1_000), 4);
        group.commit(GroupScenario.commitRequest("payments", 0, 2).setRetentionTimeMs(Long.MAX_VALUE), 4);

        group.advanceMs(SWEEP_MS);
        assertThat(group.committed("orders")).isEqualTo(-1);
        group.advanceMs(3 * RETENTION_MS);
        assertThat(group.committed("payments")).isEqualTo(2);
    }

    @Test
    void deletingAnOffsetThatIsReadGetsGroupSubscribedToTopic() {
        group.stabilize(a);
        a.commit("orders", 1);
        a.commit("payments", 2);

        assertThat(partitionErrorOfDeleting("orders")).isEqualTo(GROUP_SUBSCRIBED_TO_TOPIC);
        assertThat(partitionErrorOfDeleting("payments")).isEqualTo(NONE);
        assertThat(partitionErrorOfDeleting("missing")).isEqualTo(UNKNOWN_TOPIC_OR_PARTITION);

        assertThat(List.of(group.committed("orders"), group.committed("payments")))
                .containsExactly(1L, -1L);
    }

    @Test
    void deletingOffsetsGetsInvalidGroupIdOrGroupIdNotFoundOrNonEmptyGroup() {
        assertThat(delete("", "orders").errorCode()).isEqualTo(INVALID_GROUP_ID.code());
        assertThat(delete(GROUP, "orders").errorCode()).isEqualTo(GROUP_ID_NOT_FOUND.code());

        a.protocolType = "connect";
        group.stabilize(a);
        assertThat(delete(GROUP, "orders").errorCode()).isEqualTo(NON_EMPTY_GROUP.code());
    }

    private Errors partitionErrorOfDeleting(String topic) {
        return Errors.forCode(
                delete(GROUP, topic).topics().find(topic).partitions().find(0).errorCode());
    }

    private OffsetDeleteResponseData delete(String groupId, String topic) {
        var request = new OffsetDeleteRequestData().setGroupId(groupId);
        request.topics()
                .add(new OffsetDeleteRequestTopic()
                        .setName(topic)
                        .setPartitions(List.of(new OffsetDeleteRequestPartition())));
        return group.answer(group.coordinator.deleteOffsets(request));
    }
}
