package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.group.Committer;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Which members may commit and fetch offsets. */
final class Fencing {
    private Fencing() {}

    static void checkCommit(Roster roster, Committer committer, List<PartitionId> partitions) {
        int epoch = committer.generationOrEpoch();
        // A Java consumer that has lost its membership goes on committing under its id, with no epoch. That must not
        // undo the offsets for which the membership was ended.
        boolean mayBeEnded = roster.epochs().ended() && !committer.memberId().isEmpty();
        if (committer.isUnattachedProducer() || (epoch < 0 && roster.members().isEmpty() && !mayBeEnded)) {
            return;
        }
        Member member = roster.identify(committer.memberId(), null);
        if (!member.isClassic() && committer.via() == Committer.Via.OLD_COMMIT) {
            throw new Refusal(Errors.UNSUPPORTED_VERSION, "This member must use OffsetCommit version 9 or later.");
        }
        Holding holding = roster.holding(committer.memberId());
        if (epoch <= 0 || epoch > holding.epoch()) {
            throw stale(member);
        }
        // A commit may cross a heartbeat. It is good if the member has had each partition ever since (KIP-1251).
        if (epoch < holding.epoch()) {
            for (PartitionId partition : partitions) {
                Integer since = holding.since(partition);
                if (since == null || since > epoch) {
                    throw stale(member);
                }
            }
        }
    }

    static void checkFetch(Roster roster, @Nullable String memberId, int epoch) {
        if (memberId == null && epoch < 0) {
            return;
        }
        String id = Objects.requireNonNullElse(memberId, "");
        Member member = roster.identify(id, null);
        if (epoch != roster.holding(id).epoch()) {
            throw stale(member);
        }
    }

    private static Refusal stale(Member member) {
        return new Refusal(
                member.isClassic() ? Errors.ILLEGAL_GENERATION : Errors.STALE_MEMBER_EPOCH,
                "The member's epoch is out of date. Try again after the next heartbeat.");
    }
}
