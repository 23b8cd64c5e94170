package dev.headrace.coordinator.classic;

import dev.headrace.coordinator.classic.MemberProfile.Protocol;
import dev.headrace.coordinator.group.WireText;
import dev.headrace.coordinator.records.GroupRecord;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** The durable state of a classic group. Only {@link #apply} changes it. */
final class Roster {
    /** The most that one member's ids and protocols may take. */
    static final int MAX_MEMBER_BYTES = 1 << 20;

    /** The most that all members may take, and again all assignments, so that any decision fits in one batch. */
    static final int MAX_GROUP_BYTES = 8 << 20;

    private static final int MEMBER_OVERHEAD_BYTES = 128;
    private static final int PROTOCOL_OVERHEAD_BYTES = 8;
    private static final Bytes NOTHING = Bytes.wrap(new byte[0]);

    private final String groupId;
    private final Map<String, MemberProfile> members = new LinkedHashMap<>();
    private final Map<String, Bytes> assignments = new HashMap<>();
    private final Map<String, String> memberIdByInstance = new HashMap<>();
    private final Map<String, Integer> supporters = new HashMap<>();
    private Generation generation = Generation.first(0);
    private long membersBytes;
    private @Nullable Long trimmedUnder;

    Roster(String groupId) {
        this.groupId = groupId;
    }

    void apply(GroupRecord record) {
        if (record instanceof ClassicRecord.State group) {
            generation = Objects.requireNonNull(group.value());
        } else if (record instanceof ClassicRecord.Member member) {
            applyMember(member.memberId(), member.value());
        } else if (record instanceof ClassicRecord.Assignment assignment) {
            assignments.compute(assignment.memberId(), (id, before) -> assignment.value());
        } else if (record instanceof ClassicRecord.Trimmed trimmed) {
            trimmedUnder = trimmed.value();
        } else {
            throw new IllegalArgumentException("Not a record of a classic group: " + record.getClass());
        }
    }

    private void applyMember(String memberId, @Nullable MemberProfile profile) {
        MemberProfile before = profile == null ? members.remove(memberId) : members.put(memberId, profile);
        if (before != null) {
            count(memberId, before, -1);
            memberIdByInstance.remove(before.instanceId(), memberId);
        }
        if (profile != null) {
            count(memberId, profile, 1);
            if (profile.instanceId() != null) {
                memberIdByInstance.put(profile.instanceId(), memberId);
            }
        }
    }

    private void count(String memberId, MemberProfile profile, int sign) {
        membersBytes += sign * sizeBytes(memberId, profile);
        for (Protocol protocol : profile.protocols()) {
            supporters.merge(protocol.name(), sign, (a, b) -> a + b == 0 ? null : a + b);
        }
    }

    ClassicImage image() {
        return new ClassicImage(groupId, generation, new LinkedHashMap<>(members), new HashMap<>(assignments));
    }

    /** Of the members and then the group. */
    List<GroupRecord> removal() {
        var records = new ArrayList<GroupRecord>();
        assignments.keySet().forEach(memberId -> records.add(new ClassicRecord.Assignment(groupId, memberId, null)));
        members.keySet().forEach(memberId -> records.add(new ClassicRecord.Member(groupId, memberId, null)));
        if (trimmedUnder != null) {
            records.add(new ClassicRecord.Trimmed(groupId, null));
        }
        records.add(new ClassicRecord.State(groupId, null));
        return records;
    }

    String groupId() {
        return groupId;
    }

    Generation generation() {
        return generation;
    }

    Phase phase() {
        return generation.phase();
    }

    /** A live view. */
    Map<String, MemberProfile> members() {
        return Collections.unmodifiableMap(members);
    }

    MemberProfile member(String memberId) {
        return Objects.requireNonNull(members.get(memberId), "no such member");
    }

    @Nullable
    String memberIdOf(@Nullable String instanceId) {
        return memberIdByInstance.get(instanceId);
    }

    boolean isLeader(String memberId) {
        return memberId.equals(generation.leaderId());
    }

    Bytes assignment(String memberId) {
        return assignments.getOrDefault(memberId, NOTHING);
    }

    /** See {@link ClassicRecord.Trimmed}. */
    @Nullable
    Long trimmedUnder() {
        return trimmedUnder;
    }

    boolean hasAssignment(String memberId) {
        return assignments.containsKey(memberId);
    }

    /** Whether the sender of a request is a member, and for a static member the latest incarnation (KIP-345). */
    Errors identify(String memberId, @Nullable String instanceId) {
        if (instanceId != null) {
            String current = memberIdByInstance.get(instanceId);
            if (current == null) {
                return Errors.UNKNOWN_MEMBER_ID;
            }
            return current.equals(memberId) ? Errors.NONE : Errors.FENCED_INSTANCE_ID;
        }
        return members.containsKey(memberId) ? Errors.NONE : Errors.UNKNOWN_MEMBER_ID;
    }

    /** Like {@link #identify}, and the member must have seen the current generation. */
    Errors identify(String memberId, @Nullable String instanceId, int generationId) {
        Errors error = identify(memberId, instanceId);
        return error == Errors.NONE && generationId != generation.id() ? Errors.ILLEGAL_GENERATION : error;
    }

    /** Whether there would still be a protocol that all can follow. */
    boolean isCompatible(String protocolType, MemberProfile joiner) {
        if (phase() == Phase.EMPTY) {
            return !protocolType.isEmpty() && !joiner.protocols().isEmpty();
        }
        return protocolType.equals(generation.protocolType())
                && joiner.protocols().stream().anyMatch(this::isCommon);
    }

    /** Each member votes for the first of its protocols that all support. */
    String electProtocol() {
        var votes = new HashMap<String, Integer>();
        for (MemberProfile member : members.values()) {
            Protocol choice = member.protocols().stream()
                    .filter(this::isCommon)
                    .findFirst()
                    .orElseThrow();
            votes.merge(choice.name(), 1, Integer::sum);
        }
        return Collections.max(votes.entrySet(), Map.Entry.comparingByValue()).getKey();
    }

    private boolean isCommon(Protocol protocol) {
        return supporters.getOrDefault(protocol.name(), 0) == members.size();
    }

    int rebalanceTimeoutMs() {
        int longestMs = 0;
        for (MemberProfile member : members.values()) {
            longestMs = Math.max(longestMs, member.rebalanceTimeoutMs());
        }
        return longestMs;
    }

    /** Whether the byte limits allow this member, in place of the one it replaces, if any. */
    boolean hasRoomFor(String memberId, MemberProfile profile, @Nullable String replacedId) {
        long sizeBytes = sizeBytes(memberId, profile);
        long freedBytes = replacedId == null ? 0 : sizeBytes(replacedId, member(replacedId));
        return sizeBytes <= MAX_MEMBER_BYTES && membersBytes - freedBytes + sizeBytes <= MAX_GROUP_BYTES;
    }

    /** Counts the key twice, since the member's assignment has one too. */
    private long sizeBytes(String memberId, MemberProfile profile) {
        long sizeBytes = MEMBER_OVERHEAD_BYTES
                + 2L * (WireText.sizeBytes(groupId) + WireText.sizeBytes(memberId))
                + WireText.sizeBytes(profile.instanceId())
                + WireText.sizeBytes(profile.client());
        for (Protocol protocol : profile.protocols()) {
            sizeBytes += PROTOCOL_OVERHEAD_BYTES
                    + WireText.sizeBytes(protocol.name())
                    + protocol.metadata().get().length;
        }
        return sizeBytes;
    }
}
