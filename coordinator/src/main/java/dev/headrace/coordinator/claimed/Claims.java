package dev.headrace.coordinator.claimed;

import dev.headrace.coordinator.claimed.Answers.Granted;
import dev.headrace.coordinator.claimed.Requests.ClaimRequest;
import dev.headrace.coordinator.claimed.Requests.Commit;
import dev.headrace.coordinator.group.Confirmation;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Text;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Grants and ends claims, and takes their holders' commits. */
final class Claims {

    private final Roster roster;
    private final GroupHost host;

    Claims(Roster roster, GroupHost host) {
        this.roster = roster;
        this.host = host;
    }

    Granted grant(TopicPartition named, ClaimRequest request, Map<PartitionId, LogBounds> bounds) {
        Member member = roster.existing(request.member());
        PartitionId partition = Topics.inGroup(named, roster.terms(), host.cluster());
        LogBounds log = bounds.get(partition);
        Claim held = roster.claims().get(partition);
        if (held != null && held.session() == member.session()) {
            // A deposed coordinator would not know that the claim has since been released and granted to another.
            Confirmation.require(host);
            // The request's offset is not applied again: a late copy must not undo what has been committed since.
            return new Granted(held.token(), position(named, partition, log), member.session());
        }
        checkFree(named, held);
        Long wanted = request.offset();
        long offset = wanted == null
                ? position(named, partition, log)
                : LogBounds.require(log, named).clamp(wanted);

        long token = host.effects().nextOffset();
        host.effects()
                .write(new ClaimedRecord.OfClaim(roster.groupId(), partition, Claim.granted(member.session(), token)));
        if (wanted != null) {
            writeOffset(host, roster.groupId(), partition, offset);
        }
        Chronicle.tell(
                host,
                "In group {}, {} holds {} with token {}, from offset {}",
                Text.quote(roster.groupId()),
                Text.quote(request.member()),
                named,
                token,
                offset);
        return new Granted(token, offset, member.session());
    }

    private void checkFree(TopicPartition named, @Nullable Claim held) {
        if (held != null) {
            String holder = roster.holderOf(held);
            throw ClaimRefusal.conflict(
                            "ALREADY_CLAIMED",
                            Text.quote(named.toString()) + " is held by member " + Text.quote(holder)
                                    + ". Claim it again when a heartbeat shows it free.")
                    .with("holder", holder);
        }
        GroupRules rules = host.cluster().rulesOf(roster.groupId());
        Topics.checkAllowed(named.topic(), roster.terms(), rules);
        Openness state = roster.openness(rules);
        if (state != Openness.OPEN) {
            String needs = state == Openness.AWAITING_SLOTS
                    ? "its coordinated start needs " + roster.terms().slots()
                    : "its policy demands " + rules.minMembers();
            throw ClaimRefusal.conflict(
                            "GROUP_NOT_OPEN",
                            "The group has " + roster.members().size() + " of the members that it needs: " + needs
                                    + ". Start the others, and claim again when a heartbeat says 'open'.")
                    .with("state", state.label());
        }
        Limits.checkRoom(roster.claims().size() + 1L, Limits.MAX_PARTITIONS, "claims");
        host.effects().footprint().checkRoom();
    }

    /** A commit is never lowered to the log's end: the end was asked for first, so the commit may be the newer. */
    private long position(TopicPartition named, PartitionId partition, @Nullable LogBounds log) {
        CommittedOffset committed = host.offsetsOf(roster.groupId()).get(partition);
        if (committed == null || committed.offset() < 0) {
            return LogBounds.require(log, named).startOffset();
        }
        return log == null ? committed.offset() : Math.max(committed.offset(), log.startOffset());
    }

    void commit(TopicPartition named, Commit commit) {
        writeOffset(host, roster.groupId(), held(named, commit.member(), commit.token()), commit.offset());
    }

    void release(TopicPartition named, String memberId, long token) {
        end(held(named, memberId, token), "it released it");
    }

    private PartitionId held(TopicPartition named, String memberId, long token) {
        PartitionId partition = Topics.find(named, host.cluster());
        Claim claim = partition == null ? null : roster.claims().get(partition);
        if (partition == null
                || claim == null
                || claim.token() != token
                || !roster.holderOf(claim).equals(memberId)) {
            throw ClaimRefusal.staleToken(named, memberId, token);
        }
        return partition;
    }

    void end(PartitionId partition, String why) {
        Claim claim = Objects.requireNonNull(roster.claims().get(partition));
        Chronicle.tell(
                host,
                "In group {}, {} no longer holds {} with token {}: {}",
                Text.quote(roster.groupId()),
                Text.quote(roster.holderOf(claim)),
                Topics.nameOf(partition, host.cluster()),
                claim.token(),
                why);
        host.effects().write(new ClaimedRecord.OfClaim(roster.groupId(), partition, null));
    }

    void endThoseOfDeletedTopics() {
        roster.claims().keySet().stream()
                .filter(partition -> host.cluster().wasDeleted(partition.topicId()))
                .toList()
                .forEach(partition -> end(partition, "its topic was deleted"));
    }

    static void writeOffset(GroupHost host, String groupId, PartitionId partition, long offset) {
        var value = CommittedOffset.bare(offset, host.effects());
        host.effects().write(new GroupRecord.Offset(groupId, partition, value));
    }
}
