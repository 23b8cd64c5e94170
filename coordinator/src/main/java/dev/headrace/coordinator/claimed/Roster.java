package dev.headrace.coordinator.claimed;

import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.protocol.PartitionId;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The durable state of one group. Only records change it, and the order of different keys does not matter. */
final class Roster {
    private final String groupId;
    private final Map<String, Member> members = new TreeMap<>();
    private final Map<Long, String> memberIdBySession = new HashMap<>();
    private final Map<PartitionId, Claim> claims = new LinkedHashMap<>();
    private final Map<Long, Set<PartitionId>> heldBySession = new HashMap<>();
    private final Map<String, Map<PartitionId, Long>> startOffsets = new TreeMap<>();
    private Terms terms = new Terms(List.of(), Map.of(), null, null, 0);
    private Order.@Nullable Pause pause;

    Roster(String groupId) {
        this.groupId = groupId;
    }

    void apply(ClaimedRecord record) {
        if (record instanceof ClaimedRecord.OfTerms head) {
            terms = Objects.requireNonNull(head.value());
        } else if (record instanceof ClaimedRecord.OfMember member) {
            applyMember(member.memberId(), member.value());
        } else if (record instanceof ClaimedRecord.OfClaim claim) {
            applyClaim(claim.partition(), claim.value());
        } else if (record instanceof ClaimedRecord.OfStart start) {
            startOffsets.compute(start.memberId(), (memberId, before) -> start.value());
        } else if (record instanceof ClaimedRecord.OfPause order) {
            pause = order.value();
        }
    }

    private void applyMember(String memberId, @Nullable Member member) {
        Member before = member == null ? members.remove(memberId) : members.put(memberId, member);
        if (before != null) {
            memberIdBySession.remove(before.session());
        }
        if (member != null) {
            memberIdBySession.put(member.session(), memberId);
        }
    }

    private void applyClaim(PartitionId partition, @Nullable Claim claim) {
        Claim before = claim == null ? claims.remove(partition) : claims.put(partition, claim);
        if (before != null) {
            heldBySession.computeIfPresent(before.session(), (session, held) -> {
                held.remove(partition);
                return held.isEmpty() ? null : held;
            });
        }
        if (claim != null) {
            heldBySession
                    .computeIfAbsent(claim.session(), session -> new LinkedHashSet<>())
                    .add(partition);
        }
    }

    String groupId() {
        return groupId;
    }

    Terms terms() {
        return terms;
    }

    Order.@Nullable Pause pause() {
        return pause;
    }

    /** A live view, in the order of their ids. */
    Map<String, Member> members() {
        return Collections.unmodifiableMap(members);
    }

    Member existing(String memberId) {
        Member member = members.get(memberId);
        if (member == null) {
            throw ClaimRefusal.unknownMember(groupId, memberId);
        }
        return member;
    }

    /** A live view. */
    Map<PartitionId, Claim> claims() {
        return Collections.unmodifiableMap(claims);
    }

    /** A copy. */
    Map<PartitionId, Claim> claimsOf(Member member) {
        var held = new LinkedHashMap<PartitionId, Claim>();
        for (PartitionId partition : heldBySession.getOrDefault(member.session(), Set.of())) {
            held.put(partition, Objects.requireNonNull(claims.get(partition)));
        }
        return held;
    }

    /** Not while the log is replayed, when a claim may come before its member. */
    String holderOf(Claim claim) {
        return Objects.requireNonNull(memberIdBySession.get(claim.session()), "a claim has outlived its session");
    }

    /** A live view, by member. */
    Map<String, Map<PartitionId, Long>> startOffsets() {
        return Collections.unmodifiableMap(startOffsets);
    }

    Openness openness(GroupRules rules) {
        if (terms.awaitsSlots()) {
            return Openness.AWAITING_SLOTS;
        }
        return members.size() < rules.minMembers() ? Openness.AWAITING_MEMBERS : Openness.OPEN;
    }
}
