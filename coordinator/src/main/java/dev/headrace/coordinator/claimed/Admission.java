package dev.headrace.coordinator.claimed;

import dev.headrace.coordinator.claimed.Answers.Registered;
import dev.headrace.coordinator.claimed.Answers.ViewName;
import dev.headrace.coordinator.claimed.Requests.Registration;
import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.group.GroupSettings;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Decides a registration. Every check comes before the first write, because a refusal undoes nothing. */
final class Admission {
    private static final int DEFAULT_SESSION_TIMEOUT_MS = 10_000;

    /** The reply may leave once the views exist. */
    record Admitted(Registered reply, Map<String, TagView> views) {}

    private final GroupHost host;
    private final ClusterView cluster;
    private final String groupId;
    private final ClientIdentity client;
    private final String memberId;
    private final Registration request;

    /** The client's id is the member's. */
    Admission(GroupHost host, String groupId, ClientIdentity client, Registration request) {
        this.host = host;
        this.cluster = host.cluster();
        this.groupId = groupId;
        this.client = client;
        this.memberId = client.clientId();
        this.request = request;
    }

    Admitted decide(Map<PartitionId, LogBounds> bounds) {
        Group found = host.find(groupId);
        if (found != null && !found.isEmpty() && !(found instanceof ClaimedGroup)) {
            throw ClaimedGroup.ofAnotherKind(groupId, found);
        }
        ClaimedGroup group = found instanceof ClaimedGroup claimed ? claimed : null;
        Roster roster = group == null ? new Roster(groupId) : group.roster();
        Terms wanted = Terms.of(request, views(roster.terms()), host.effects().wallClockMs());
        boolean isFirst = roster.members().isEmpty();
        Terms terms = isFirst ? wanted : roster.terms();
        checkAgrees(wanted, terms);
        Member known = roster.members().get(memberId);
        Member member = known == null ? newcomer(roster, terms) : repeated(known);
        Map<PartitionId, Long> offsets =
                terms.awaitsSlots() ? CoordinatedStart.clamp(request.startOffsets(), terms, bounds, cluster) : Map.of();
        if (isFirst || !offsets.isEmpty()) {
            checkSize(roster, terms, offsets);
        }

        if (group == null) {
            group = (ClaimedGroup) host.create(new ClaimedRecord.OfTerms(groupId, terms));
        } else if (isFirst) {
            host.effects().write(new ClaimedRecord.OfTerms(groupId, terms));
        }
        if (known == null) {
            member = member.inSession(host.effects().nextOffset());
            Chronicle.tell(
                    host, "Member {} from {} joins group {}", Text.quote(memberId), client.host(), Text.quote(groupId));
        }
        if (!member.equals(known)) {
            host.effects().write(new ClaimedRecord.OfMember(groupId, memberId, member));
        }
        group.admitted(memberId, offsets);
        List<ViewName> names = terms.views().entrySet().stream()
                .map(each -> new ViewName(each.getKey(), each.getValue().name()))
                .toList();
        return new Admitted(
                new Registered(member.session(), terms.slots(), member.slot(), member.sessionTimeoutMs(), names),
                terms.views());
    }

    /** A group that was empty for a while keeps the views whose tags are the same. */
    private Map<String, TagView> views(Terms before) {
        var views = new TreeMap<String, TagView>();
        request.tagsByTopic().forEach((topic, tags) -> {
            TagView last = before.views().get(topic);
            if (last != null && last.tags().equals(tags) && !cluster.wasDeleted(last.id())) {
                views.put(topic, last);
            } else {
                UUID id = host.newId();
                views.put(
                        topic, new TagView(new Uuid(id.getMostSignificantBits(), id.getLeastSignificantBits()), tags));
            }
        });
        return views;
    }

    private void checkAgrees(Terms wanted, Terms terms) {
        if (!wanted.topics().equals(terms.topics())) {
            List<String> extra = wanted.topics().stream()
                    .filter(topic -> !terms.reads(topic))
                    .toList();
            List<String> missing = terms.topics().stream()
                    .filter(topic -> !wanted.reads(topic))
                    .toList();
            throw differs(
                    "topics",
                    Stream.concat(
                                    Stream.of(extra)
                                            .filter(list -> !list.isEmpty())
                                            .map(list -> "it adds " + Topics.listed(list)),
                                    Stream.of(missing)
                                            .filter(list -> !list.isEmpty())
                                            .map(list -> "it lacks " + Topics.listed(list)))
                            .collect(Collectors.joining(" and ")));
        }
        for (String topic : terms.topics()) {
            Set<String> tags = wanted.tagsOf(topic);
            if (!tags.equals(terms.tagsOf(topic))) {
                throw differs(
                        "topics.tags",
                        "for " + Text.quote(topic) + " it has " + Topics.tags(tags) + " and the group has "
                                + Topics.tags(terms.tagsOf(topic)));
            }
        }
        checkSame("slots", wanted.slots(), terms.slots());
        Terms.Gate given = wanted.gate();
        Terms.Gate gate = terms.gate();
        checkSame(
                "start.sessionKey", given == null ? null : given.sessionKey(), gate == null ? null : gate.sessionKey());
        if (given != null && gate != null) {
            checkSame(
                    "start.onConflict",
                    given.onConflict().label(),
                    gate.onConflict().label());
        }
    }

    private void checkSame(String field, @Nullable Object given, @Nullable Object fixed) {
        if (!Objects.equals(given, fixed)) {
            throw differs(field, "it is " + shown(given) + " and the group's is " + shown(fixed));
        }
    }

    private static String shown(@Nullable Object value) {
        return value == null ? "absent" : value instanceof String text ? Text.quote(text) : value.toString();
    }

    private Refusal differs(String field, String how) {
        return ClaimRefusal.conflict(
                        "GROUP_MISMATCH",
                        "The field '" + field + "' differs from that of group " + Text.quote(groupId) + ": " + how
                                + ". Send what the other members sent, or stop them all first.")
                .with("field", field);
    }

    /** It has no session yet. */
    private Member newcomer(Roster roster, Terms terms) {
        int timeoutMs = sessionTimeoutMs();
        GroupRules rules = cluster.rulesOf(groupId);
        for (String topic : terms.topics()) {
            // A later member must name a topic that has since been deleted, or no member could be replaced.
            if (roster.members().isEmpty()) {
                Topics.existing(topic, cluster);
            }
            Topics.checkAllowed(topic, terms, rules);
        }
        Integer slots = terms.slots();
        Integer slot = slots == null ? null : freeSlot(roster, slots);
        int maxMembers =
                Math.min(Limits.MAX_MEMBERS, cluster.settings().membership().maxMembers());
        Limits.checkRoom(roster.members().size() + 1L, maxMembers, "members");
        host.effects().footprint().checkRoom();
        Order.Pause pause = roster.pause();
        return new Member(
                -1, slot, timeoutMs, client, pause != null && pause.topics().isEmpty() ? pause.id() : -1);
    }

    private int sessionTimeoutMs() {
        GroupSettings.Membership limits = cluster.settings().membership();
        Integer given = request.sessionTimeoutMs();
        int wanted = given == null ? DEFAULT_SESSION_TIMEOUT_MS : given;
        int allowed = Math.max(limits.minSessionTimeoutMs(), Math.min(wanted, limits.maxSessionTimeoutMs()));
        if (given != null && allowed != wanted) {
            throw ClaimRefusal.invalid(
                            Errors.INVALID_SESSION_TIMEOUT.name(),
                            "The field 'sessionTimeoutMs' must be from " + limits.minSessionTimeoutMs() + " to "
                                    + limits.maxSessionTimeoutMs() + ", which are group.min.session.timeout.ms and"
                                    + " group.max.session.timeout.ms.")
                    .with("field", "sessionTimeoutMs");
        }
        return allowed;
    }

    private int freeSlot(Roster roster, int slots) {
        var holders = new HashMap<Integer, String>();
        roster.members().forEach((id, member) -> holders.put(Objects.requireNonNull(member.slot()), id));
        Integer wanted = request.slot();
        if (wanted == null) {
            return IntStream.range(0, slots)
                    .filter(slot -> !holders.containsKey(slot))
                    .findFirst()
                    .orElseThrow(() -> ClaimRefusal.conflict(
                            "SLOT_TAKEN",
                            "All " + slots + " slots are taken. Wait until a member leaves or its session ends."));
        }
        String holder = holders.get(wanted);
        if (holder != null) {
            throw ClaimRefusal.conflict(
                            "SLOT_TAKEN",
                            "Slot " + wanted + " is taken by member " + Text.quote(holder)
                                    + ". Choose another, or wait until that member leaves or its session ends.")
                    .with("holder", holder);
        }
        return wanted;
    }

    /** A shorter timeout would let the session end within a lease that has already been given. */
    private Member repeated(Member known) {
        checkKept("slot", request.slot(), known.slot());
        checkKept("sessionTimeoutMs", request.sessionTimeoutMs(), known.sessionTimeoutMs());
        return known.seenAs(client);
    }

    private void checkKept(String field, @Nullable Integer given, @Nullable Integer kept) {
        if (given != null && !given.equals(kept)) {
            throw ClaimRefusal.conflict(
                            "MEMBER_MISMATCH",
                            "Member " + Text.quote(memberId) + " is registered with " + field + " " + kept + ", not "
                                    + given + ". Leave first, or choose another member id.")
                    .with("field", field);
        }
    }

    private void checkSize(Roster roster, Terms terms, Map<PartitionId, Long> offsets) {
        long partitions = terms.topics().stream()
                .map(cluster::topic)
                .mapToLong(topic -> topic == null ? 0 : topic.partitionCount())
                .sum();
        host.effects().footprint().checkRoom();
        Limits.checkRoom(partitions, Limits.MAX_PARTITIONS, "partitions");
        long ofOthers = roster.startOffsets().entrySet().stream()
                .filter(brought -> !brought.getKey().equals(memberId))
                .mapToLong(brought -> brought.getValue().size())
                .sum();
        Limits.checkRoom(ofOthers + offsets.size(), Limits.MAX_START_OFFSETS, "start offsets");
    }
}
