package dev.headrace.coordinator.claimed;

import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns what an operator wants into orders for members, and takes their acknowledgements. */
final class Orders {

    private final Roster roster;
    private final GroupHost host;
    private final Claims claims;

    Orders(Roster roster, GroupHost host, Claims claims) {
        this.roster = roster;
        this.host = host;
        this.claims = claims;
    }

    /** Each holder gets a new token, so that no commit of a position from before the seek can undo it. */
    void seek(Set<PartitionId> moved) {
        Map<PartitionId, CommittedOffset> offsets = host.offsetsOf(roster.groupId());
        for (PartitionId partition : moved) {
            Claim claim = roster.claims().get(partition);
            CommittedOffset target = offsets.get(partition);
            if (claim != null && target != null) {
                long token = host.effects().nextOffset();
                write(partition, claim.movedTo(target.offset(), token));
                Chronicle.tell(
                        host,
                        "In group {}, {} holds {} with token {}, after a seek to offset {}",
                        Text.quote(roster.groupId()),
                        Text.quote(roster.holderOf(claim)),
                        Topics.nameOf(partition, host.cluster()),
                        token,
                        target.offset());
            }
        }
    }

    void pauseAsRuled(GroupRules rules) {
        List<String> paused =
                roster.terms().topics().stream().filter(rules.pause()::covers).toList();
        Order.Pause last = roster.pause();
        if (!paused.equals(last == null ? List.of() : last.topics())) {
            var order = new Order.Pause(host.effects().nextOffset(), paused);
            host.effects().write(new ClaimedRecord.OfPause(roster.groupId(), order));
        }
    }

    /** A claim stays until its holder has stopped. An order is never taken back, since it may have been obeyed. */
    void recallForbidden(GroupRules rules) {
        Terms terms = roster.terms();
        if (terms.topics().stream().allMatch(topic -> terms.isAllowed(topic, rules))) {
            return;
        }
        new LinkedHashMap<>(roster.claims()).forEach((partition, claim) -> {
            KnownTopic topic = host.cluster().topic(partition.topicId());
            if (topic != null && !terms.isAllowed(topic.name(), rules) && claim.releaseOrderId() == Claim.NONE) {
                write(partition, claim.recalled(host.effects().nextOffset()));
            }
        });
    }

    /** By rising id. */
    List<Order> openFor(Member member) {
        var orders = new ArrayList<Order>();
        Order.Pause pause = roster.pause();
        if (pause != null && pause.id() != member.obeyedPauseId()) {
            orders.add(pause);
        }
        roster.claimsOf(member).forEach((partition, claim) -> {
            KnownTopic topic = claim.hasOrders() ? host.cluster().topic(partition.topicId()) : null;
            if (topic != null && claim.seekOffset() != Claim.NONE) {
                orders.add(new Order.Seek(topic.name(), partition.index(), claim.seekOffset(), claim.token()));
            }
            if (topic != null && claim.releaseOrderId() != Claim.NONE) {
                orders.add(new Order.Release(claim.releaseOrderId(), topic.name(), partition.index(), claim.token()));
            }
        });
        orders.sort(Comparator.comparingLong(Order::id));
        return List.copyOf(orders);
    }

    void acknowledge(String memberId, Set<Long> ids) {
        Member member = roster.existing(memberId);
        Order.Pause pause = roster.pause();
        if (pause != null && pause.id() != member.obeyedPauseId() && ids.contains(pause.id())) {
            host.effects().write(new ClaimedRecord.OfMember(roster.groupId(), memberId, member.obeying(pause.id())));
        }
        roster.claimsOf(member).forEach((partition, claim) -> {
            if (claim.releaseOrderId() != Claim.NONE && ids.contains(claim.releaseOrderId())) {
                claims.end(partition, "the group's policy forbids the topic");
            } else if (claim.seekOffset() != Claim.NONE && ids.contains(claim.token())) {
                write(partition, claim.arrived());
            }
        });
    }

    private void write(PartitionId partition, Claim claim) {
        host.effects().write(new ClaimedRecord.OfClaim(roster.groupId(), partition, claim));
    }
}
