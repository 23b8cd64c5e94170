package dev.headrace.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.assign.PartitionSet;
import dev.headrace.coordinator.group.Holder;
import dev.headrace.coordinator.runtime.FakeLog;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.ConsumerGroupDescribeResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.protocol.Errors;

/** A coordinator of one partition on a fake clock, and shorthand for asking it about the group {@link #GROUP}. */
final class GroupScenario {
    static final String GROUP = "billing";

    final FakeScheduler scheduler = new FakeScheduler();
    final FakeCluster cluster;
    final GroupCoordinator coordinator;
    Executor workers = Runnable::run;
    FakeLog log;
    private long nextId;

    GroupScenario() {
        this(new FakeCluster(), new FakeLog());
    }

    private GroupScenario(FakeCluster cluster, FakeLog log) {
        this.cluster = cluster;
        this.log = log;
        this.coordinator =
                new GroupCoordinator(scheduler, cluster, () -> new UUID(0, nextId++), work -> workers.execute(work));
        reload();
    }

    Client client(String name) {
        return new Client(this, name);
    }

    Client staticClient(String instanceId) {
        Client client = client(instanceId);
        client.instanceId = instanceId;
        return client;
    }

    Beater beater(String id) {
        return new Beater(this, id);
    }

    Beater staticBeater(String id, String instanceId) {
        Beater beater = beater(id);
        beater.instanceId = instanceId;
        return beater;
    }

    /** Enough rounds for all to join, hear the target, give up, confirm and take. */
    void reconcile(Beater... members) {
        for (int round = 0; round < 4; round++) {
            Arrays.stream(members)
                    .forEach(
                            member -> assertThat(member.giveUp().beat().error()).isEqualTo(Errors.NONE));
        }
    }

    void clusterChanged() {
        coordinator.clusterChanged();
        scheduler.runDue();
    }

    ConsumerGroupDescribeResponseData.DescribedGroup describeAssigned(String groupId) {
        return answer(coordinator.consumerGroups().describe(groupId));
    }

    /** As in "consumer Stable". */
    String kindAndState() {
        ListedGroup listed =
                answer(coordinator.call(GROUP, host -> host.existing(GROUP).listing()));
        return listed.groupType() + " " + listed.groupState();
    }

    Set<PartitionId> partitionsOf(String... topics) {
        return PartitionSet.of(Arrays.stream(topics)
                .map(cluster::topic)
                .flatMap(topic -> IntStream.range(0, topic.partitionCount())
                        .mapToObj(index -> new PartitionId(topic.id(), index))));
    }

    /** For version 10, which names topics by id. */
    OffsetCommitRequestData commitRequest(PartitionId partition, long offset, String memberId, int epoch) {
        var request = commitRequest("", partition.index(), offset)
                .setMemberId(memberId)
                .setGenerationIdOrMemberEpoch(epoch);
        request.topics().get(0).setTopicId(partition.topicId());
        return request;
    }

    /** Takes the clients through the first round, up to the leader's assignment. The first leads. */
    void gather(Client... clients) {
        Arrays.stream(clients).forEach(Client::join);
        advanceMs(FakeCluster.DELAY_MS);
    }

    void stabilize(Client... clients) {
        gather(clients);
        Arrays.stream(clients).forEach(Client::sync);
        assertThat(state()).isEqualTo("Stable");
    }

    void advanceMs(long durationMs) {
        scheduler.advanceMs(durationMs);
    }

    /** Lets time pass while these clients heartbeat. */
    void advanceMs(long durationMs, Client... alive) {
        for (long leftMs = durationMs; leftMs > 0; leftMs -= 5_000) {
            Arrays.stream(alive).forEach(Client::heartbeat);
            advanceMs(Math.min(5_000, leftMs));
        }
    }

    /** A new leader epoch, as after a restart. */
    void reload() {
        coordinator.lead(0, log);
        scheduler.runDue();
    }

    <T> T answer(CompletableFuture<T> request) {
        scheduler.runDue();
        assertThat(request).isDone();
        return request.join();
    }

    DescribedGroup describe(String groupId) {
        DescribedGroup group = answer(coordinator.describe(groupId, (short) 6));
        group.members().sort(Comparator.comparing(DescribedGroupMember::memberId));
        return group;
    }

    Map<PartitionId, Holder> holders() {
        return answer(coordinator.call(GROUP, host -> host.existing(GROUP).holders()));
    }

    void endMemberships() {
        answer(coordinator.call(GROUP, host -> {
            host.existing(GROUP).endMemberships(Set.of());
            return true;
        }));
    }

    String state() {
        return describe(GROUP).groupState();
    }

    List<String> memberIds() {
        return describe(GROUP).members().stream()
                .map(DescribedGroupMember::memberId)
                .toList();
    }

    List<String> list(ListGroupsRequestData request) {
        return answer(coordinator.list(request)).groups().stream()
                .map(ListedGroup::groupId)
                .sorted()
                .toList();
    }

    List<Errors> leave(MemberIdentity... members) {
        return answer(coordinator.leave(GROUP, List.of(members))).members().stream()
                .map(member -> Errors.forCode(member.errorCode()))
                .toList();
    }

    static OffsetCommitRequestData commitRequest(String topic, int partition, long offset) {
        var named = new OffsetCommitRequestTopic().setName(topic);
        named.partitions()
                .add(new OffsetCommitRequestPartition()
                        .setPartitionIndex(partition)
                        .setCommittedOffset(offset));
        return new OffsetCommitRequestData().setGroupId(GROUP).setTopics(new ArrayList<>(List.of(named)));
    }

    List<Errors> commit(OffsetCommitRequestData request, int version) {
        return answer(coordinator.commitOffsets(request, (short) version)).topics().stream()
                .flatMap(topic -> topic.partitions().stream())
                .map(partition -> Errors.forCode(partition.errorCode()))
                .toList();
    }

    OffsetFetchResponseGroup fetch(String groupId, List<OffsetFetchRequestTopics> topics, int version) {
        return answer(coordinator.fetchOffsets(
                new OffsetFetchRequestGroup().setGroupId(groupId).setTopics(topics), false, (short) version));
    }

    /** The offset of the topic's partition 0. */
    long committed(String topic) {
        var wanted = new OffsetFetchRequestTopics().setName(topic).setPartitionIndexes(List.of(0));
        return fetch(GROUP, List.of(wanted), 9)
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .committedOffset();
    }

    /** All that can be asked about all groups. */
    List<Object> visibleState() {
        var state = new ArrayList<Object>();
        for (String groupId : list(new ListGroupsRequestData())) {
            state.add(describe(groupId));
            state.add(describeAssigned(groupId));
            state.add(answer(
                    coordinator.call(groupId, host -> host.existing(groupId).holders())));
            state.add(fetch(groupId, null, 10));
        }
        return state;
    }

    /** Another coordinator must see the same in this log, whether none, half or all of it is compacted. */
    void assertLogRebuildsState() {
        for (int compacted : List.of(0, log.batchCount() / 2, log.batchCount())) {
            assertThat(new GroupScenario(cluster, log.compacted(compacted)).visibleState())
                    .isEqualTo(visibleState());
        }
    }
}
