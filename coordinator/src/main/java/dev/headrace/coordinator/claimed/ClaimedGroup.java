package dev.headrace.coordinator.claimed;

import dev.headrace.coordinator.group.Committer;
import dev.headrace.coordinator.group.Confirmation;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.group.Holder;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.records.GroupKind;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.coordinator.runtime.Effects;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One claimed group. It joins the parts that decide, and keeps what is derived in step with the records. */
public final class ClaimedGroup implements Group {

    private final GroupHost host;
    private final Roster roster;
    private final Claims claims;
    private final Orders orders;
    private final CoordinatedStart start;
    private final Heartbeats heartbeats;
    /** Made when first needed, and kept only while there are members, since only then is the group told of changes. */
    private @Nullable PartitionList partitions;

    public ClaimedGroup(String groupId, GroupHost host) {
        this.host = host;
        this.roster = new Roster(groupId);
        this.claims = new Claims(roster, host);
        this.orders = new Orders(roster, host, claims);
        this.start = new CoordinatedStart(roster, host);
        this.heartbeats = new Heartbeats(
                roster, host, orders, this::partitions, memberId -> remove(memberId, "its session timed out"));
    }

    static Refusal ofAnotherKind(String groupId, Group other) {
        return new Refusal(
                Errors.INCONSISTENT_GROUP_PROTOCOL,
                "Group " + Text.quote(groupId) + " is a " + other.kind().label() + " group, not a claimed one. "
                        + (other.isEmpty() ? "Register a member first" : "Stop its members first")
                        + ", or choose another group id.");
    }

    Roster roster() {
        return roster;
    }

    Claims claims() {
        return claims;
    }

    Heartbeats heartbeats() {
        return heartbeats;
    }

    PartitionList partitions() {
        PartitionList list = partitions == null ? new PartitionList(roster, host.cluster()) : partitions;
        partitions = isEmpty() ? null : list;
        return list;
    }

    @Override
    public GroupKind kind() {
        return GroupKind.CLAIMED;
    }

    @Override
    public void apply(GroupRecord.Part record) {
        roster.apply((ClaimedRecord) record);
        // Until somebody has asked for the list, as during a replay, nobody waits for news.
        if (partitions == null) {
            return;
        }
        if (record instanceof ClaimedRecord.OfClaim claim) {
            partitions.followClaim(claim.partition());
        } else {
            partitions.followState();
        }
        heartbeats.somethingChanged();
    }

    /** The rest of a registration, once the member's record is written. */
    void admitted(String memberId, Map<PartitionId, Long> startOffsets) {
        start.bring(memberId, startOffsets);
        orders.pauseAsRuled(host.cluster().rulesOf(roster.groupId()));
        heartbeats.renew(memberId);
        Confirmation.require(host);
    }

    void remove(String memberId, String why) {
        String groupId = roster.groupId();
        roster.claimsOf(roster.existing(memberId)).keySet().forEach(partition -> claims.end(partition, why));
        start.withdraw(memberId);
        heartbeats.forget(memberId);
        Effects<GroupRecord> effects = host.effects();
        effects.write(new ClaimedRecord.OfMember(groupId, memberId, null));
        Chronicle.tell(host, "Member {} is out of group {}: {}", Text.quote(memberId), Text.quote(groupId), why);
        if (isEmpty()) {
            partitions = null;
            if (roster.pause() != null) {
                effects.write(new ClaimedRecord.OfPause(groupId, null));
            }
            effects.write(new ClaimedRecord.OfTerms(groupId, roster.terms().emptiedAt(effects.wallClockMs())));
        }
    }

    @Override
    public void resume() {
        heartbeats.resume();
    }

    @Override
    public void clusterChanged() {
        if (isEmpty()) {
            return;
        }
        GroupRules rules = host.cluster().rulesOf(roster.groupId());
        claims.endThoseOfDeletedTopics();
        orders.pauseAsRuled(rules);
        orders.recallForbidden(rules);
        if (partitions != null) {
            partitions.followCluster();
            partitions.followState();
            heartbeats.somethingChanged();
        }
    }

    @Override
    public List<GroupRecord> removal() {
        return List.of(new ClaimedRecord.OfTerms(roster.groupId(), null));
    }

    @Override
    public void discard() {
        heartbeats.stop();
    }

    @Override
    public Map<String, ClientIdentity> clients() {
        var clients = new HashMap<String, ClientIdentity>();
        roster.members().forEach((memberId, member) -> clients.put(memberId, member.client()));
        return clients;
    }

    @Override
    public Map<PartitionId, Holder> holders() {
        var holders = new HashMap<PartitionId, Holder>();
        roster.claims().forEach((partition, claim) -> {
            String memberId = roster.holderOf(claim);
            holders.put(
                    partition, new Holder(memberId, roster.existing(memberId).client()));
        });
        return holders;
    }

    @Override
    public void endMemberships(Set<PartitionId> moved) {
        orders.seek(moved);
    }

    @Override
    public DescribedGroup describe() {
        return KafkaView.described(roster, host.cluster());
    }

    @Override
    public ListedGroup listing() {
        return KafkaView.listing(roster, host.cluster());
    }

    @Override
    public boolean isEmpty() {
        return roster.members().isEmpty();
    }

    @Override
    public boolean isAbandoned() {
        return isEmpty();
    }

    @Override
    public void admitCommit(Committer committer, List<PartitionId> committed) {
        if (!isEmpty() || committer.generationOrEpoch() >= 0) {
            throw new Refusal(
                    Errors.UNKNOWN_MEMBER_ID,
                    "This is a claimed group. Claim the partition and commit with its token.");
        }
    }

    @Override
    public Optional<Predicate<String>> subscription() {
        return Optional.of(topic -> !isEmpty() && roster.terms().reads(topic));
    }

    @Override
    public long retentionStartMs() {
        return isEmpty() ? roster.terms().emptiedAtMs() : 0;
    }
}
