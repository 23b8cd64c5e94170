package dev.headrace.coordinator;

import dev.headrace.coordinator.classic.ClassicGroup;
import dev.headrace.coordinator.classic.Join;
import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.group.WireText;
import dev.headrace.coordinator.offsets.OffsetCommit;
import dev.headrace.coordinator.offsets.OffsetDelete;
import dev.headrace.coordinator.offsets.OffsetExpiry;
import dev.headrace.coordinator.offsets.OffsetFetch;
import dev.headrace.coordinator.offsets.OffsetStore;
import dev.headrace.coordinator.records.Generation;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.coordinator.runtime.Alarm;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.coordinator.runtime.Reply;
import dev.headrace.coordinator.runtime.StateMachine;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The groups and offsets of one partition of the offsets topic. The coordinator's thread owns it. */
final class GroupTable implements StateMachine<GroupRecord> {
    /** No further group is created in a partition that has this many. */
    static final int MAX_GROUPS = 100_000;

    private static final Logger LOG = LoggerFactory.getLogger(GroupTable.class);

    private final Effects<GroupRecord> effects;
    private final ClusterView cluster;
    private final Supplier<UUID> ids;
    private final Map<String, Group> groups = new HashMap<>();
    private final OffsetStore offsets = new OffsetStore();
    private final Alarm nextSweep;

    GroupTable(Effects<GroupRecord> effects, ClusterView cluster, Supplier<UUID> ids) {
        this.effects = effects;
        this.cluster = cluster;
        this.ids = ids;
        this.nextSweep = effects.alarm(this::sweep);
    }

    @Override
    public void apply(GroupRecord record) {
        if (record instanceof GroupRecord.Offset offset) {
            offsets.apply(offset);
        } else if (record instanceof GroupRecord.Classic group && group.value() == null) {
            if (groups.remove(group.groupId()) instanceof ClassicGroup removed) {
                removed.discard();
            }
        } else {
            // After compaction a member's record may come before its group's.
            ((ClassicGroup) groups.computeIfAbsent(record.groupId(), id -> new ClassicGroup(id, effects)))
                    .apply(record);
        }
    }

    @Override
    public void start() {
        groups.values().forEach(Group::resume);
        planSweep();
    }

    /** The classic group of that id. If there is none, the request is refused with the given code. */
    ClassicGroup classic(String groupId, Errors ifMissing) {
        if (groups.get(groupId) instanceof ClassicGroup group) {
            return group;
        }
        throw missing(groupId, ifMissing);
    }

    void join(Join join, Reply<JoinGroupResponseData> reply) {
        if (!groups.containsKey(join.groupId())) {
            if (!join.memberId().isEmpty()) {
                reply.send(new JoinGroupResponseData()
                        .setMemberId(join.memberId())
                        .setErrorCode(Errors.UNKNOWN_MEMBER_ID.code()));
                return;
            }
            effects.write(creationOf(join.groupId()));
            planSweep();
        }
        classic(join.groupId(), Errors.INCONSISTENT_GROUP_PROTOCOL)
                .join(join, cluster.settings().membership(), ids, reply);
    }

    Errors commit(OffsetCommit commit, short version) {
        OffsetCommitRequestData request = commit.request();
        Group group = groups.get(request.groupId());
        List<GroupRecord> records = commit.records(effects.wallClockMs());
        if (group != null) {
            group.admitCommit(request.memberId(), request.groupInstanceId(), request.generationIdOrMemberEpoch());
        } else if (request.generationIdOrMemberEpoch() < 0) {
            records.add(0, creationOf(request.groupId()));
        } else {
            return version >= 9 ? Errors.GROUP_ID_NOT_FOUND : Errors.ILLEGAL_GENERATION;
        }
        if (!effects.tryWrite(records)) {
            return Errors.INVALID_COMMIT_OFFSET_SIZE;
        }
        planSweep();
        return Errors.NONE;
    }

    OffsetFetchResponseGroup fetchOffsets(OffsetFetchRequestGroup request, short version) {
        return OffsetFetch.reply(request, version, offsets, cluster);
    }

    OffsetDeleteResponseData deleteOffsets(OffsetDeleteRequestData request) {
        return OffsetDelete.decide(request, existing(request.groupId()), offsets, cluster, effects);
    }

    List<ListedGroup> list() {
        return groups.values().stream().map(Group::listing).toList();
    }

    void delete(String groupId) {
        Group group = existing(groupId);
        if (!group.isEmpty()) {
            throw new Refusal(
                    Errors.NON_EMPTY_GROUP, "Group " + Text.quote(groupId) + " has members. Stop them first.");
        }
        // The group goes last, so that no crash leaves offsets without one.
        List<GroupRecord> records = offsets.removalOf(groupId);
        records.add(group.removal());
        effects.writeInPieces(records);
        planSweep();
    }

    private Group existing(String groupId) {
        Group group = groups.get(groupId);
        if (group == null) {
            throw missing(groupId, Errors.GROUP_ID_NOT_FOUND);
        }
        return group;
    }

    private static Refusal missing(String groupId, Errors error) {
        return new Refusal(error, "Group " + Text.quote(groupId) + " not found.");
    }

    private GroupRecord creationOf(String groupId) {
        if (!WireText.fits(groupId)) {
            throw new Refusal(Errors.INVALID_GROUP_ID, "The group id is too long. Choose a shorter one.");
        }
        if (groups.size() >= MAX_GROUPS) {
            throw new Refusal(Errors.POLICY_VIOLATION, "There are too many groups. Delete those that are not used.");
        }
        return new GroupRecord.Classic(groupId, Generation.first(effects.wallClockMs()));
    }

    /** A partition without groups has no timer. */
    private void planSweep() {
        if (groups.isEmpty()) {
            nextSweep.cancel();
        } else if (!nextSweep.isSet()) {
            nextSweep.ringIn(cluster.settings().offsets().retentionCheckIntervalMs());
        }
    }

    private void sweep() {
        long nowMs = effects.wallClockMs();
        var records = new ArrayList<GroupRecord>();
        groups.forEach((groupId, group) -> {
            List<GroupRecord> expired = OffsetExpiry.removals(groupId, group, offsets, cluster, nowMs);
            if (!expired.isEmpty()) {
                LOG.info(
                        "Group {} loses {} offsets that expired or whose topic was deleted",
                        Text.quote(groupId),
                        expired.size());
            }
            records.addAll(expired);
            if (group.isAbandoned() && expired.size() == offsets.of(groupId).size()) {
                records.add(group.removal());
            }
        });
        effects.writeInPieces(records);
        planSweep();
    }
}
