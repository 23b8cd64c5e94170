package dev.headrace.coordinator.claimed;

import dev.headrace.cluster.acl.Rights;
import dev.headrace.coordinator.claimed.Answers.Granted;
import dev.headrace.coordinator.claimed.Answers.News;
import dev.headrace.coordinator.claimed.Answers.Overview;
import dev.headrace.coordinator.claimed.Answers.PartitionDetail;
import dev.headrace.coordinator.claimed.Answers.PartitionEntry;
import dev.headrace.coordinator.claimed.Answers.Registered;
import dev.headrace.coordinator.claimed.Answers.Seat;
import dev.headrace.coordinator.claimed.Requests.ClaimRequest;
import dev.headrace.coordinator.claimed.Requests.Commit;
import dev.headrace.coordinator.claimed.Requests.Heartbeat;
import dev.headrace.coordinator.claimed.Requests.Registration;
import dev.headrace.coordinator.group.ClusterView;
import dev.headrace.coordinator.group.Confirmation;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.GroupRouter;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.coordinator.runtime.Reply;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.protocol.Errors;

/**
 * The calls of claimed groups, for the node that coordinates them. Any thread may call. A refusal is thrown or fails the
 * future.
 */
public final class ClaimedGroups {
    private record Look(
            Overview head, Map<PartitionId, PartitionEntry> entries, Map<PartitionId, CommittedOffset> offsets) {}

    private final GroupRouter router;
    private final ClusterView cluster;
    private final LogBounds.Source logs;
    private final ViewKeeper views;
    private final AtomicInteger waitingHeartbeats;
    private final Claimant claimant;

    public ClaimedGroups(GroupRouter router, ClusterView cluster, LogBounds.Source logs, ViewKeeper views) {
        this.views = views;
        this.router = router;
        this.cluster = cluster;
        this.logs = logs;
        this.waitingHeartbeats = new AtomicInteger();
        this.claimant = Claimant.TRUSTED;
    }

    private ClaimedGroups(ClaimedGroups shared, Claimant claimant) {
        this.views = shared.views;
        this.router = shared.router;
        this.cluster = shared.cluster;
        this.logs = shared.logs;
        this.waitingHeartbeats = shared.waitingHeartbeats;
        this.claimant = claimant;
    }

    /** The same calls for one caller, which has the right to the group. It acts only for its own members. */
    public ClaimedGroups as(String principal, Rights rights) {
        return new ClaimedGroups(this, new Claimant(principal, rights));
    }

    /** The client's id is the member's. */
    public CompletableFuture<Registered> register(String groupId, ClientIdentity client, Registration request) {
        if (!Limits.isName(groupId)) {
            throw new Refusal(Errors.INVALID_GROUP_ID, "The group id must be " + Limits.NAME_RULE + ".");
        }
        if (!Limits.isName(client.clientId())) {
            throw new Refusal(Errors.INVALID_REQUEST, "The member id must be " + Limits.NAME_RULE + ".");
        }
        claimant.checkReads(request.topicNames());
        claimant.checkReads(request.startOffsets().stream()
                .map(Requests.StartOffset::topic)
                .distinct()
                .toList());
        request.tagsByTopic().keySet().forEach(views::checkSource);
        return boundsOf(request.startOffsets().stream().map(each -> new TopicPartition(each.topic(), each.partition())))
                .thenCompose(bounds -> decide(groupId, host -> {
                    claimant.checkOwns(host.find(groupId), client.clientId());
                    return new Admission(host, groupId, client, request).decide(bounds);
                }))
                .thenCompose(admitted ->
                        views.provide(groupId, client.clientId(), admitted).thenApply(provided -> admitted.reply()));
    }

    /** The listener is the one that the member came through; it is told the nodes' addresses on that one. */
    public CompletableFuture<News> heartbeat(String groupId, String memberId, Heartbeat request, String listener) {
        if (!request.mayWait()) {
            return send(groupId, memberId, request, listener);
        }
        boolean hasRoom = waitingHeartbeats.incrementAndGet() <= Limits.MAX_WAITING_HEARTBEATS;
        return send(groupId, memberId, hasRoom ? request : request.withoutWait(), listener)
                .whenComplete((news, refusal) -> waitingHeartbeats.decrementAndGet());
    }

    private CompletableFuture<News> send(String groupId, String memberId, Heartbeat request, String listener) {
        return this.<Optional<News>>decideAndHold(groupId, (host, reply) -> {
                    ClaimedGroup group = groupOf(host, groupId, memberId);
                    // A member that can no longer read must not keep partitions from those that can.
                    claimant.checkReads(group.roster().terms().topics());
                    group.heartbeats().take(memberId, request, listener, reply);
                })
                .thenApply(news -> news.orElseThrow(() -> ClaimRefusal.unknownMember(groupId, memberId)));
    }

    public CompletableFuture<?> leave(String groupId, String memberId) {
        return run(groupId, host -> groupOf(host, groupId, memberId).remove(memberId, "it left"));
    }

    public CompletableFuture<Granted> claim(String groupId, TopicPartition partition, ClaimRequest request) {
        claimant.checkReads(List.of(partition.topic()));
        return boundsOf(Stream.of(partition))
                .thenCompose(bounds -> decide(
                        groupId,
                        host -> groupOf(host, groupId, request.member())
                                .claims()
                                .grant(partition, request, bounds)));
    }

    public CompletableFuture<?> commit(String groupId, TopicPartition partition, Commit commit) {
        claimant.checkReads(List.of(partition.topic()));
        return asHolder(
                groupId,
                commit.member(),
                claims -> claims.commit(partition, commit),
                () -> ClaimRefusal.staleToken(partition, commit.member(), commit.token()));
    }

    public CompletableFuture<?> release(String groupId, TopicPartition partition, String memberId, long token) {
        return asHolder(
                groupId,
                memberId,
                claims -> claims.release(partition, memberId, token),
                () -> ClaimRefusal.staleToken(partition, memberId, token));
    }

    /** The ends are asked for last, so that none is older than the commit beside it. */
    public CompletableFuture<Overview> overview(String groupId) {
        return router.call(groupId, host -> look(host, groupId))
                .thenCompose(look -> logs.of(look.entries().keySet()).thenApply(bounds -> detailed(look, bounds)));
    }

    private static Look look(GroupHost host, String groupId) {
        Group found = host.existing(groupId);
        if (!(found instanceof ClaimedGroup group)) {
            throw ClaimedGroup.ofAnotherKind(groupId, found);
        }
        PartitionList list = group.partitions();
        List<Seat> seats = group.roster().members().entrySet().stream()
                .map(member -> new Seat(member.getKey(), member.getValue().slot()))
                .toList();
        var head = new Overview(
                list.version(), list.state(), group.roster().terms().slots(), seats, List.of());
        return new Look(head, list.entries(), new HashMap<>(host.offsetsOf(groupId)));
    }

    private Overview detailed(Look look, Map<PartitionId, LogBounds> bounds) {
        var details = new ArrayList<PartitionDetail>();
        look.entries().forEach((id, entry) -> {
            if (!claimant.sees(entry.topic())) {
                return;
            }
            CommittedOffset committed = look.offsets().get(id);
            LogBounds log = bounds.get(id);
            details.add(new PartitionDetail(
                    entry.topic(),
                    entry.topicId(),
                    entry.partition(),
                    entry.readable(),
                    entry.holder(),
                    entry.token(),
                    committed == null ? null : committed.offset(),
                    log == null ? null : log.endOffset()));
        });
        Overview head = look.head();
        return new Overview(head.version(), head.state(), head.slots(), head.members(), details);
    }

    /** Partitions that do not exist are left for the decision to refuse. */
    private CompletableFuture<Map<PartitionId, LogBounds>> boundsOf(Stream<TopicPartition> named) {
        return logs.of(named.map(each -> Topics.find(each, cluster))
                .filter(Objects::nonNull)
                .toList());
    }

    private CompletableFuture<?> asHolder(
            String groupId, String memberId, Consumer<Claims> decision, Supplier<Refusal> withoutGroup) {
        return run(groupId, host -> {
            if (!(host.find(groupId) instanceof ClaimedGroup group)) {
                throw withoutGroup.get();
            }
            claimant.checkOwns(group, memberId);
            decision.accept(group.claims());
        });
    }

    private CompletableFuture<?> run(String groupId, Consumer<GroupHost> decision) {
        return decide(groupId, host -> {
            decision.accept(host);
            return true;
        });
    }

    private <T> CompletableFuture<T> decide(String groupId, Function<GroupHost, T> decision) {
        return decideAndHold(groupId, (host, reply) -> reply.send(decision.apply(host)));
    }

    /** Members act on refusals too, so a deposed coordinator must not tell one that its session or claim is gone. */
    private <T> CompletableFuture<T> decideAndHold(String groupId, BiConsumer<GroupHost, Reply<T>> decision) {
        return router.callAndHold(groupId, (host, reply) -> {
            try {
                decision.accept(host, reply);
            } catch (Refusal refusal) {
                Confirmation.require(host);
                throw refusal;
            }
        });
    }

    private ClaimedGroup groupOf(GroupHost host, String groupId, String memberId) {
        if (host.find(groupId) instanceof ClaimedGroup group) {
            claimant.checkOwns(group, memberId);
            return group;
        }
        throw ClaimRefusal.unknownMember(groupId, memberId);
    }
}
