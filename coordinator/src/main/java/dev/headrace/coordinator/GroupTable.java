package dev.headrace.coordinator;

import dev.headrace.coordinator.classic.ClassicGroup;
import dev.headrace.coordinator.classic.ClassicProtocol;
import dev.headrace.coordinator.classic.Join;
import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.Committer;
import dev.headrace.coordinator.group.Confirmation;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.WireText;
import dev.headrace.coordinator.offsets.LastMarker;
import dev.headrace.coordinator.offsets.OffsetCommit;
import dev.headrace.coordinator.offsets.OffsetDelete;
import dev.headrace.coordinator.offsets.OffsetExpiry;
import dev.headrace.coordinator.offsets.OffsetFetch;
import dev.headrace.coordinator.offsets.OffsetStore;
import dev.headrace.coordinator.offsets.OffsetTransactions;
import dev.headrace.coordinator.offsets.PendingOffset;
import dev.headrace.coordinator.offsets.TxnOffsetCommit;
import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.coordinator.records.GroupKind;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.coordinator.runtime.Alarm;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.coordinator.runtime.Reply;
import dev.headrace.coordinator.runtime.StateMachine;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.protocol.records.Marker;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The groups and offsets of one partition of the offsets topic. The coordinator's thread owns it. */
final class GroupTable implements StateMachine<GroupRecord>, GroupHost {
    /** No further group is created in a partition that has this many. */
    static final int MAX_GROUPS = 100_000;

    private static final Logger LOG = LoggerFactory.getLogger(GroupTable.class);

    private final Effects<GroupRecord> effects;
    private final ClusterView cluster;
    private final Supplier<UUID> ids;
    private final Executor workers;

    /** Told the id of a group whose members or assignment may be changing. */
    private final Consumer<String> onChange;

    /** An id is in one kind only. But while a compacted log is replayed, its past in another kind may still show. */
    private final Map<GroupKind, Map<String, Group>> byKind = new EnumMap<>(GroupKind.class);

    private final OffsetStore offsets = new OffsetStore();
    private final OffsetTransactions transactions;
    private final Alarm nextSweep;
    private final Alarm nextNews;

    GroupTable(
            Effects<GroupRecord> effects,
            ClusterView cluster,
            Supplier<UUID> ids,
            Executor workers,
            Consumer<String> onChange) {
        this.onChange = onChange;
        this.effects = effects;
        this.cluster = cluster;
        this.ids = ids;
        this.workers = workers;
        this.transactions = new OffsetTransactions(effects, offsets);
        this.nextSweep = effects.alarm(this::sweep);
        this.nextNews = effects.alarm(this::spreadNews);
    }

    @Override
    public void apply(GroupRecord record) {
        if (record instanceof GroupRecord.Offset offset) {
            offsets.apply(offset);
        } else if (record instanceof PendingOffset pending) {
            offsets.apply(pending);
        } else if (record instanceof LastMarker marker) {
            transactions.apply(marker);
        } else if (!(record instanceof Confirmation)) {
            applyPart((GroupRecord.Part) record);
        }
    }

    private void applyPart(GroupRecord.Part part) {
        onChange.accept(part.groupId());
        Map<String, Group> groups = byKind.computeIfAbsent(part.kind(), kind -> new HashMap<>());
        Group group = groups.get(part.groupId());
        if (part.value() != null) {
            groups.computeIfAbsent(part.groupId(), id -> GroupKinds.blank(part.kind(), id, this))
                    .apply(part);
        } else if (group != null && part instanceof GroupRecord.Head) {
            groups.remove(part.groupId());
            group.discard();
        } else if (group != null) {
            group.apply(part);
        }
    }

    @Override
    public void start() {
        forEachGroup((groupId, group) -> group.resume());
        spreadNews();
        planSweep();
    }

    /** Changes that arrive together are told as one. */
    void clusterChanged() {
        if (!nextNews.isSet()) {
            nextNews.ringIn(0);
        }
    }

    private void spreadNews() {
        forEachGroup((groupId, group) -> {
            if (!group.isEmpty()) {
                effects.post(() -> {
                    Group current = find(groupId);
                    if (current != null) {
                        current.clusterChanged();
                    }
                });
            }
        });
    }

    @Override
    public Effects<GroupRecord> effects() {
        return effects;
    }

    @Override
    public ClusterView cluster() {
        return cluster;
    }

    @Override
    public UUID newId() {
        return ids.get();
    }

    @Override
    public @Nullable Group find(String groupId) {
        for (Map<String, Group> groups : byKind.values()) {
            Group group = groups.get(groupId);
            if (group != null) {
                return group;
            }
        }
        return null;
    }

    @Override
    public Group existing(String groupId) {
        Group group = find(groupId);
        if (group == null) {
            throw missing(groupId, Errors.GROUP_ID_NOT_FOUND);
        }
        return group;
    }

    @Override
    public Group create(GroupRecord.Head head) {
        Group before = find(head.groupId());
        if (before == null) {
            checkRoomFor(head.groupId());
        } else if (before.isEmpty()) {
            before.removal().forEach(effects::write);
        } else {
            throw new Refusal(
                    Errors.INCONSISTENT_GROUP_PROTOCOL,
                    "Group " + Text.quote(head.groupId()) + " is a "
                            + before.kind().label()
                            + " group with members. Stop them first, or choose another group id.");
        }
        effects.write(head);
        planSweep();
        return existing(head.groupId());
    }

    @Override
    public Map<PartitionId, CommittedOffset> offsetsOf(String groupId) {
        return offsets.of(groupId);
    }

    @Override
    public <T> void offload(Supplier<T> work, Consumer<T> done, Consumer<Throwable> failed) {
        var unused = CompletableFuture.supplyAsync(work, workers)
                .whenComplete((result, failure) ->
                        effects.post(failure == null ? () -> done.accept(result) : () -> failed.accept(failure)));
    }

    /** The group, if it takes requests of the classic protocol. */
    ClassicProtocol classic(String groupId) {
        if (find(groupId) instanceof ClassicProtocol group) {
            return group;
        }
        throw missing(groupId, Errors.UNKNOWN_MEMBER_ID);
    }

    void join(Join join, Reply<JoinGroupResponseData> reply) {
        Group group = find(join.groupId());
        boolean isVacant = group == null || (group.isEmpty() && group.kind() != GroupKind.CLASSIC);
        if (isVacant && join.memberId().isEmpty()) {
            group = create(ClassicGroup.creation(join.groupId(), effects.wallClockMs()));
            isVacant = false;
        }
        if (!isVacant && group instanceof ClassicProtocol joinable) {
            joinable.join(join, reply);
        } else {
            Errors error = isVacant ? Errors.UNKNOWN_MEMBER_ID : Errors.INCONSISTENT_GROUP_PROTOCOL;
            reply.send(new JoinGroupResponseData().setMemberId(join.memberId()).setErrorCode(error.code()));
        }
    }

    Errors commit(OffsetCommit commit) {
        return store(commit, commit.committer(), commit.records(effects));
    }

    /** @param ask puts the request's enrolment to the coordinator of its transaction */
    void commit(TxnOffsetCommit commit, Supplier<CompletableFuture<Errors>> ask, Reply<Errors> reply) {
        TxnOffsetCommitRequestData request = commit.request();
        transactions.verify(
                request.producerId(),
                request.producerEpoch(),
                ask,
                verdict -> reply.send(verdict == Errors.NONE ? hold(commit) : verdict));
    }

    private Errors hold(TxnOffsetCommit commit) {
        try {
            OffsetCommit held = commit.offsets();
            return store(
                    held, commit.committer(), transactions.hold(commit.request().producerId(), held.records(effects)));
        } catch (Refusal refusal) {
            return refusal.error();
        }
    }

    private Errors store(OffsetCommit commit, Committer committer, List<? extends GroupRecord> offsetRecords) {
        Group group = find(commit.groupId());
        var records = new ArrayList<GroupRecord>(offsetRecords.size() + 1);
        if (group != null) {
            group.admitCommit(committer, commit.partitions());
        } else if (committer.generationOrEpoch() < 0) {
            checkRoomFor(commit.groupId());
            records.add(ClassicGroup.creation(commit.groupId(), effects.wallClockMs()));
        } else {
            return Errors.GROUP_ID_NOT_FOUND;
        }
        records.addAll(offsetRecords);
        effects.footprint().checkRoomFor(records);
        if (!effects.tryWrite(records)) {
            return Errors.INVALID_COMMIT_OFFSET_SIZE;
        }
        planSweep();
        return Errors.NONE;
    }

    void endTransaction(Marker marker) {
        transactions.end(marker);
        planSweep();
    }

    OffsetFetchResponseGroup fetchOffsets(OffsetFetchRequestGroup request, boolean requireStable, short version) {
        Group group = find(request.groupId());
        if (group != null) {
            group.admitFetch(request);
        }
        if (requireStable) {
            // A deposed coordinator knows of no later transaction, and would have its input processed again.
            Confirmation.require(this);
        }
        return new OffsetFetch(request.groupId(), requireStable, offsets, cluster).reply(request, version);
    }

    OffsetDeleteResponseData deleteOffsets(OffsetDeleteRequestData request) {
        return OffsetDelete.decide(request, existing(request.groupId()), offsets, cluster, effects);
    }

    List<ListedGroup> list() {
        return byKind.values().stream()
                .flatMap(groups -> groups.values().stream())
                .map(Group::listing)
                .toList();
    }

    /** Returns how many offsets go with the group. */
    int delete(String groupId, boolean dryRun) {
        Group group = existing(groupId);
        if (!group.isEmpty()) {
            throw new Refusal(
                    Errors.NON_EMPTY_GROUP, "Group " + Text.quote(groupId) + " has members. Stop them first.");
        }
        // The group goes last, so that no crash leaves offsets without one.
        List<GroupRecord> records = offsets.removalOf(groupId, partition -> true);
        int offsetCount = offsets.of(groupId).size();
        if (!dryRun) {
            records.addAll(group.removal());
            effects.writeInPieces(records);
            planSweep();
        }
        return offsetCount;
    }

    @Override
    public void forEachGroup(BiConsumer<String, Group> action) {
        byKind.values().forEach(groups -> groups.forEach(action));
    }

    private int groupCount() {
        int count = 0;
        for (Map<String, Group> groups : byKind.values()) {
            count += groups.size();
        }
        return count;
    }

    private static Refusal missing(String groupId, Errors error) {
        return new Refusal(error, "Group " + Text.quote(groupId) + " not found.");
    }

    private void checkRoomFor(String groupId) {
        if (!WireText.fits(groupId)) {
            throw new Refusal(Errors.INVALID_GROUP_ID, "The group id is too long. Choose a shorter one.");
        }
        if (groupCount() >= MAX_GROUPS) {
            throw new Refusal(Errors.POLICY_VIOLATION, "There are too many groups. Delete those that are not used.");
        }
        effects.footprint().checkRoomForNewcomer();
    }

    /** A partition without groups and producers has no timer. */
    private void planSweep() {
        if (groupCount() == 0 && !transactions.hasFences()) {
            nextSweep.cancel();
        } else if (!nextSweep.isSet()) {
            nextSweep.ringIn(cluster.settings().offsets().retentionCheckIntervalMs());
        }
    }

    private void sweep() {
        long nowMs = effects.wallClockMs();
        var records = new ArrayList<>(transactions.expiredFences());
        forEachGroup((groupId, group) -> {
            List<GroupRecord> expired = OffsetExpiry.removals(groupId, group, offsets, cluster, nowMs);
            if (!expired.isEmpty()) {
                LOG.info(
                        "Group {} loses {} offsets that expired or whose topic was deleted",
                        Text.quote(groupId),
                        expired.size());
            }
            records.addAll(expired);
            if (group.isAbandoned() && expired.size() == offsets.recordCount(groupId)) {
                records.addAll(group.removal());
            }
        });
        effects.writeInPieces(records);
        planSweep();
    }
}
