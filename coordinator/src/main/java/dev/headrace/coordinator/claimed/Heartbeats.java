package dev.headrace.coordinator.claimed;

import dev.headrace.cluster.flow.FlowRule;
import dev.headrace.coordinator.claimed.Answers.News;
import dev.headrace.coordinator.claimed.Answers.NodeList;
import dev.headrace.coordinator.claimed.Answers.PartitionChanges;
import dev.headrace.coordinator.claimed.Answers.RuleList;
import dev.headrace.coordinator.claimed.Requests.Heartbeat;
import dev.headrace.coordinator.group.ClusterView.KnownNode;
import dev.headrace.coordinator.group.Confirmation;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.Sessions;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.runtime.Alarm;
import dev.headrace.coordinator.runtime.Reply;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps sessions alive, and holds heartbeats until there is news.
 *
 * <p>A member counts its lease from when it sent, and its session here counts from when that arrived, so the session
 * ends last. Every reply that renews also waits for a write made after the request arrived. Whoever coordinates next
 * has acknowledged that write or comes later still, and then gives the session a full timeout.
 */
final class Heartbeats {
    /** What this coordinator knows of a member besides its record. */
    private static final class Presence {
        long toldOrderId = -1;
        long awaitedReleaseId = -1;
        long awaitedSinceMs;
        String toldFlowRulesVersion = "";

        @Nullable
        Beat waiting;
    }

    /** The reply is empty if the session ends first. */
    private record Beat(Heartbeat request, String listener, Reply<Optional<News>> reply, Alarm deadline) {}

    private final Roster roster;
    private final GroupHost host;
    private final Orders orders;
    private final Supplier<PartitionList> partitions;
    private final Sessions sessions;
    private final Map<String, Presence> presences = new LinkedHashMap<>();
    private final Alarm nextLook;

    Heartbeats(
            Roster roster,
            GroupHost host,
            Orders orders,
            Supplier<PartitionList> partitions,
            Consumer<String> onExpiry) {
        this.roster = roster;
        this.host = host;
        this.orders = orders;
        this.partitions = partitions;
        this.sessions = new Sessions(host.effects(), onExpiry);
        this.nextLook = host.effects().alarm(this::tellNews);
    }

    void resume() {
        roster.members().forEach((memberId, member) -> sessions.renew(memberId, member.sessionTimeoutMs()));
    }

    void take(String memberId, Heartbeat request, String listener, Reply<Optional<News>> reply) {
        Member member = roster.existing(memberId);
        Long session = request.session();
        if (session != null && session != member.session()) {
            throw ClaimRefusal.unknownMember(roster.groupId(), memberId);
        }
        List<Long> done = request.acknowledge();
        if (done != null && !done.isEmpty()) {
            orders.acknowledge(memberId, new HashSet<>(done));
        }
        renew(memberId);
        answer(memberId);
        var beat = new Beat(request, listener, reply, host.effects().alarm(() -> answer(memberId)));
        presenceOf(memberId).waiting = beat;
        if (!request.mayWait() || hasNews(memberId, beat)) {
            answer(memberId);
        } else {
            // The lease must outlast this wait and the next one, with time to spare.
            int longestMs = Math.min(Limits.MAX_WAIT_MS, member.sessionTimeoutMs() / 3);
            beat.deadline().ringIn(Math.min(Objects.requireNonNull(request.waitMs()), longestMs));
        }
    }

    /** The reply that tells of it needs a {@link Confirmation}. */
    void renew(String memberId) {
        Member member = roster.existing(memberId);
        checkObeys(presenceOf(memberId), member);
        sessions.renew(memberId, member.sessionTimeoutMs());
    }

    /** Taking the claim away would break the lease, so the session is left to run out. */
    private void checkObeys(Presence presence, Member member) {
        long oldestId = orders.openFor(member).stream()
                .filter(Order.Release.class::isInstance)
                .mapToLong(Order::id)
                .findFirst()
                .orElse(-1);
        long nowMs = host.effects().monotonicMs();
        if (oldestId != presence.awaitedReleaseId) {
            presence.awaitedReleaseId = oldestId;
            presence.awaitedSinceMs = nowMs;
        } else if (oldestId >= 0 && nowMs - presence.awaitedSinceMs >= member.sessionTimeoutMs()) {
            throw ClaimRefusal.conflict(
                    "ORDER_OVERDUE",
                    "Order " + oldestId + ", a release, has been open for a whole session timeout, so the session is"
                            + " not renewed. Stop reading the partition and acknowledge the order.");
        }
    }

    /** Changes that come together are told together. */
    void somethingChanged() {
        if (!nextLook.isSet()) {
            nextLook.ringIn(0);
        }
    }

    private void tellNews() {
        presences.forEach((memberId, presence) -> {
            if (presence.waiting != null && hasNews(memberId, presence.waiting)) {
                answer(memberId);
            }
        });
    }

    private boolean hasNews(String memberId, Beat beat) {
        long toldOrderId = presenceOf(memberId).toldOrderId;
        return !partitions.get().version().equals(beat.request().partitionsVersion())
                || nodesFor(beat) != null
                || hasNewFlowRules(memberId, beat)
                || orders.openFor(roster.existing(memberId)).stream().anyMatch(order -> order.id() > toldOrderId);
    }

    private @Nullable NodeList nodesFor(Beat beat) {
        List<KnownNode> nodes = host.cluster().liveNodes(beat.listener());
        String version = Digest.versionOf(nodes);
        return version.equals(beat.request().nodesVersion()) ? null : new NodeList(version, nodes);
    }

    /** A member that never sends a version is told once, and not woken by the same rules again and again. */
    private boolean hasNewFlowRules(String memberId, Beat beat) {
        RuleList rules = flowRulesFor(roster.existing(memberId), beat);
        return rules != null
                && (beat.request().flowRulesVersion() != null
                        || !rules.version().equals(presenceOf(memberId).toldFlowRulesVersion));
    }

    /** A member that names no version holds no rules. */
    private @Nullable RuleList flowRulesFor(Member member, Beat beat) {
        ClientIdentity client = member.client();
        List<FlowRule> rules = host.cluster()
                .flowRules()
                .covering(
                        roster.groupId(),
                        client.principal(),
                        client.clientId(),
                        roster.terms().topics().stream()
                                .map(host.cluster()::readTopic)
                                .toList());
        String held = beat.request().flowRulesVersion();
        if (held == null && rules.isEmpty()) {
            return null;
        }
        String version = Digest.versionOfRules(rules);
        return version.equals(held) ? null : new RuleList(version, rules);
    }

    private void answer(String memberId) {
        Presence presence = presenceOf(memberId);
        Beat beat = presence.waiting;
        if (beat == null) {
            return;
        }
        presence.waiting = null;
        beat.deadline().cancel();
        Member member = roster.existing(memberId);
        List<Order> open = orders.openFor(member);
        if (!open.isEmpty()) {
            presence.toldOrderId =
                    Math.max(presence.toldOrderId, open.get(open.size() - 1).id());
        }
        PartitionChanges changes = partitions.get().since(beat.request().partitionsVersion());
        RuleList flowRules = flowRulesFor(member, beat);
        if (flowRules != null) {
            presence.toldFlowRulesVersion = flowRules.version();
        }
        Confirmation.require(host);
        beat.reply().send(Optional.of(new News(member.session(), changes, nodesFor(beat), flowRules, open)));
    }

    void forget(String memberId) {
        sessions.remove(memberId);
        Presence presence = presences.remove(memberId);
        if (presence != null && presence.waiting != null) {
            presence.waiting.deadline().cancel();
            presence.waiting.reply().send(Optional.empty());
        }
    }

    void stop() {
        sessions.clear();
        nextLook.cancel();
    }

    private Presence presenceOf(String memberId) {
        return presences.computeIfAbsent(memberId, id -> new Presence());
    }
}
