package dev.headrace.coordinator;

import static dev.headrace.coordinator.group.GroupRouter.orElse;
import static dev.headrace.coordinator.group.GroupRouter.unnamed;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.classic.Join;
import dev.headrace.coordinator.consumer.ConsumerGroups;
import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.GroupRouter;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.group.GroupSettings.Membership;
import dev.headrace.coordinator.group.HolderWatch;
import dev.headrace.coordinator.offsets.OffsetCommit;
import dev.headrace.coordinator.offsets.TxnOffsetCommit;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.coordinator.runtime.CoordinatorLog;
import dev.headrace.coordinator.runtime.CoordinatorMemory;
import dev.headrace.coordinator.runtime.CoordinatorRuntime;
import dev.headrace.coordinator.runtime.CoordinatorRuntime.Definition;
import dev.headrace.coordinator.runtime.Reply;
import dev.headrace.coordinator.transaction.Enroller;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.records.Marker;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.message.DeleteGroupsResponseData.DeletableGroupResult;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupResponseData.MemberResponse;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.OffsetFetchResponse;

/**
 * A node's coordinator of groups: it routes each request to its group's partition. Any thread may call it. The futures
 * of requests never fail; a refusal is an error code in the reply. It serves the classic protocol and
 * what all kinds share; each other kind has a facade that takes this as its {@link GroupRouter}.
 */
public final class GroupCoordinator implements GroupRouter {
    private final ClusterView cluster;
    private final Executor workers;
    private final Scheduler scheduler;
    private final CoordinatorRuntime<GroupTable, GroupRecord> runtime;
    private volatile HolderWatch holders = HolderWatch.NONE;
    private volatile Function<String, CompletableFuture<?>> cleanUp = groupId -> completedFuture(true);

    /**
     * @param ids make member ids unique, and are drawn on the scheduler's thread
     * @param workers where slow work, such as assignment, is done
     */
    public GroupCoordinator(Scheduler scheduler, ClusterView cluster, Supplier<UUID> ids, Executor workers) {
        this.cluster = cluster;
        this.workers = workers;
        this.scheduler = scheduler;
        this.runtime = new CoordinatorRuntime<>(
                new Definition<GroupTable, GroupRecord>(
                        Topic.OFFSETS,
                        GroupKinds.CODEC,
                        effects -> new GroupTable(effects, cluster, ids, workers, groupId -> holders.changed(groupId))),
                scheduler);
    }

    /** Kafka's rule. Stored groups depend on it, so neither it nor the topic's partition count may ever change. */
    public static int partitionFor(String groupId, int partitionCount) {
        int hash = groupId.hashCode();
        return (hash == Integer.MIN_VALUE ? 0 : Math.abs(hash)) % partitionCount;
    }

    public ConsumerGroups consumerGroups() {
        return new ConsumerGroups(this, cluster, workers);
    }

    /** The thread that decides. */
    public Scheduler thread() {
        return scheduler;
    }

    public void watchHolders(HolderWatch watch) {
        holders = watch;
    }

    /** The reply to a group's deletion waits for this, and is the same if it fails: the group is gone by then. */
    public void afterDeletion(Function<String, CompletableFuture<?>> action) {
        cleanUp = action;
    }

    /** See {@link CoordinatorRuntime#lead}. */
    public void lead(int partition, CoordinatorLog log) {
        runtime.lead(partition, log);
    }

    public CoordinatorMemory memory() {
        return runtime.memory();
    }

    public void resign(int partition) {
        runtime.resign(partition);
    }

    /** Tells the groups that what the {@link ClusterView} shows has changed. */
    public void clusterChanged() {
        runtime.tellAll(GroupTable::clusterChanged);
    }

    public CompletableFuture<Void> close() {
        return runtime.close();
    }

    public CompletableFuture<JoinGroupResponseData> join(Join join) {
        Errors invalid = check(join);
        if (invalid != Errors.NONE) {
            return completedFuture(
                    new JoinGroupResponseData().setMemberId(join.memberId()).setErrorCode(invalid.code()));
        }
        return orElse(
                runtime.callAndHold(partitionOf(join.groupId()), (table, reply) -> table.join(join, reply)),
                refusal ->
                        new JoinGroupResponseData().setErrorCode(refusal.error().code()));
    }

    private Errors check(Join join) {
        Membership limits = cluster.settings().membership();
        int timeoutMs = join.profile().sessionTimeoutMs();
        if (join.groupId().isEmpty()) {
            return Errors.INVALID_GROUP_ID;
        }
        if (timeoutMs < limits.minSessionTimeoutMs() || timeoutMs > limits.maxSessionTimeoutMs()) {
            return Errors.INVALID_SESSION_TIMEOUT;
        }
        return join.fitsInReplies() ? Errors.NONE : Errors.INVALID_REQUEST;
    }

    public CompletableFuture<SyncGroupResponseData> sync(SyncGroupRequestData request) {
        String groupId = request.groupId();
        return orElse(
                groupId.isEmpty()
                        ? unnamed()
                        : askAndTell(
                                groupId,
                                (table, reply) -> table.classic(groupId).sync(request, reply)),
                refusal ->
                        new SyncGroupResponseData().setErrorCode(refusal.error().code()));
    }

    public CompletableFuture<Errors> heartbeat(HeartbeatRequestData request) {
        String groupId = request.groupId();
        return orElse(
                askNamed(groupId, table -> table.classic(groupId).heartbeat(request)),
                // Clients do not expect this code here, and the session starts afresh after loading anyway.
                refusal -> refusal.error() == Errors.COORDINATOR_LOAD_IN_PROGRESS ? Errors.NONE : refusal.error());
    }

    public CompletableFuture<LeaveGroupResponseData> leave(String groupId, List<MemberIdentity> members) {
        return orElse(
                askNamed(groupId, table -> left(members, table.classic(groupId).leave(members))),
                refusal -> refusal.error() == Errors.UNKNOWN_MEMBER_ID
                        ? left(members, Collections.nCopies(members.size(), refusal.error()))
                        : new LeaveGroupResponseData()
                                .setErrorCode(refusal.error().code()));
    }

    private static LeaveGroupResponseData left(List<MemberIdentity> members, List<Errors> errors) {
        var reply = new LeaveGroupResponseData();
        for (int i = 0; i < members.size(); i++) {
            reply.members()
                    .add(new MemberResponse()
                            .setMemberId(members.get(i).memberId())
                            .setGroupInstanceId(members.get(i).groupInstanceId())
                            .setErrorCode(errors.get(i).code()));
        }
        return reply;
    }

    public CompletableFuture<OffsetCommitResponseData> commitOffsets(OffsetCommitRequestData request, short version) {
        var commit = new OffsetCommit(request, version, cluster);
        if (!commit.concernsGroup()) {
            return completedFuture(commit.reply(Errors.NONE));
        }
        return orElse(ask(request.groupId(), table -> table.commit(commit)), Refusal::error)
                .thenApply(commit::reply);
    }

    /** Holds offsets until their transaction ends. */
    public CompletableFuture<TxnOffsetCommitResponseData> commitInTransaction(
            TxnOffsetCommitRequestData request, short version, Enroller enroller) {
        var commit = new TxnOffsetCommit(request, version, cluster);
        ClusterView.KnownTopic topic = cluster.topic(Topic.OFFSETS);
        if (!commit.offsets().concernsGroup() || request.groupId().isEmpty() || topic == null) {
            return completedFuture(commit.reply(topic == null ? Errors.NOT_COORDINATOR : Errors.INVALID_GROUP_ID));
        }
        var home = new PartitionId(topic.id(), partitionFor(request.groupId(), topic.partitionCount()));
        Supplier<CompletableFuture<Errors>> ask = () -> enroller.enrol(commit.enrolment(home))
                .thenApply(errors -> errors.getOrDefault(home, Errors.COORDINATOR_NOT_AVAILABLE));
        return orElse(
                        runtime.<Errors>callAndHold(home.index(), (table, reply) -> table.commit(commit, ask, reply)),
                        Refusal::error)
                .thenApply(commit::reply);
    }

    /**
     * Takes a marker for a partition of the offsets topic, whose log must never be given one directly. Calls from one
     * thread are decided in order. The future completes once the outcome is acknowledged, or fails with a {@link Refusal}.
     */
    public CompletableFuture<?> endTransaction(int partition, Marker marker) {
        return runtime.call(partition, table -> {
            table.endTransaction(marker);
            return marker;
        });
    }

    public CompletableFuture<OffsetFetchResponseGroup> fetchOffsets(
            OffsetFetchRequestGroup request, boolean requireStable, short version) {
        return orElse(
                ask(request.groupId(), table -> table.fetchOffsets(request, requireStable, version)),
                refusal -> OffsetFetchResponse.groupError(request, refusal.error(), version));
    }

    public CompletableFuture<OffsetDeleteResponseData> deleteOffsets(OffsetDeleteRequestData request) {
        return orElse(
                askNamed(request.groupId(), table -> table.deleteOffsets(request)),
                refusal -> new OffsetDeleteResponseData()
                        .setErrorCode(refusal.error().code()));
    }

    /** The groups that this node coordinates. */
    public CompletableFuture<ListGroupsResponseData> list(ListGroupsRequestData request) {
        Set<String> states = request.statesFilter().stream()
                .map(state -> lowerCase(state).trim())
                .collect(Collectors.toSet());
        Set<String> types =
                request.typesFilter().stream().map(GroupCoordinator::lowerCase).collect(Collectors.toSet());
        return orElse(
                runtime.callAll(GroupTable::list),
                partitions -> new ListGroupsResponseData()
                        .setGroups(partitions.stream()
                                .flatMap(List::stream)
                                .filter(group -> states.isEmpty() || states.contains(lowerCase(group.groupState())))
                                .filter(group -> types.isEmpty() || types.contains(group.groupType()))
                                .toList()),
                refusal -> new ListGroupsResponseData()
                        .setErrorCode(refusal.error().code()));
    }

    /** A group that does not exist is "Dead", and from version 6 also an error (KIP-1043). */
    public CompletableFuture<DescribedGroup> describe(String groupId, short version) {
        return orElse(ask(groupId, table -> table.existing(groupId).describe()), refusal -> {
            var group = new DescribedGroup().setGroupId(groupId);
            boolean missing = refusal.error() == Errors.GROUP_ID_NOT_FOUND;
            if (missing) {
                group.setGroupState("Dead");
            }
            if (version >= 6) {
                return group.setErrorCode(refusal.error().code()).setErrorMessage(refusal.getMessage());
            }
            return missing ? group : group.setErrorCode(refusal.error().code());
        });
    }

    public CompletableFuture<DeletableGroupResult> delete(String groupId) {
        return orElse(
                delete(groupId, false),
                offsets -> new DeletableGroupResult().setGroupId(groupId),
                refusal -> new DeletableGroupResult()
                        .setGroupId(groupId)
                        .setErrorCode(refusal.error().code())
                        .setErrorMessage(refusal.getMessage()));
    }

    /** Gives the number of offsets that go with the group, or fails with a {@link Refusal}. */
    public CompletableFuture<Integer> delete(String groupId, boolean dryRun) {
        // Not thenCompose, which would wrap the refusal.
        var released = new CompletableFuture<Integer>();
        var unused = ask(groupId, table -> table.delete(groupId, dryRun)).whenComplete((offsets, refusal) -> {
            if (refusal != null) {
                released.completeExceptionally(refusal);
            } else if (dryRun) {
                released.complete(offsets);
            } else {
                var unusedToo = cleanUp.apply(groupId).whenComplete((done, failure) -> released.complete(offsets));
            }
        });
        return released;
    }

    /** Like {@link #call}, for all the groups of one partition of the offsets topic. */
    public <T> CompletableFuture<T> callPartition(int partition, Function<GroupHost, T> request) {
        return runtime.call(partition, request::apply);
    }

    @Override
    public <T> CompletableFuture<T> callAndHold(String groupId, BiConsumer<GroupHost, Reply<T>> request) {
        return askAndTell(groupId, request::accept);
    }

    /** A reply may hand a member a partition. If its group is paused or has a flow rule, the leader must know first. */
    private <T> CompletableFuture<T> askAndTell(String groupId, BiConsumer<GroupTable, Reply<T>> request) {
        var released = new CompletableFuture<T>();
        var unused = runtime.callAndHold(partitionOf(groupId), request).whenComplete((reply, refusal) -> {
            if (refusal != null) {
                released.completeExceptionally(refusal);
            } else if (cluster.rulesOf(groupId).pause().equals(GroupRules.Pause.NONE)
                    && cluster.flowRules().scopesOf(groupId).isEmpty()) {
                released.complete(reply);
            } else {
                var unusedToo = holders.told(groupId).thenRun(() -> released.complete(reply));
            }
        });
        return released;
    }

    private <T> CompletableFuture<T> ask(String groupId, Function<GroupTable, T> request) {
        return runtime.call(partitionOf(groupId), request);
    }

    private <T> CompletableFuture<T> askNamed(String groupId, Function<GroupTable, T> request) {
        return groupId.isEmpty() ? unnamed() : ask(groupId, request);
    }

    /** Until the topic exists this node leads none of its partitions, so any number gets NOT_COORDINATOR. */
    private int partitionOf(String groupId) {
        ClusterView.KnownTopic topic = cluster.topic(Topic.OFFSETS);
        return topic == null ? -1 : partitionFor(groupId, topic.partitionCount());
    }

    private static String lowerCase(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
