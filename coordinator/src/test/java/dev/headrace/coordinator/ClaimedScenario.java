package dev.headrace.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.claimed.Answers.Granted;
import dev.headrace.coordinator.claimed.Answers.News;
import dev.headrace.coordinator.claimed.Answers.Overview;
import dev.headrace.coordinator.claimed.Answers.PartitionDetail;
import dev.headrace.coordinator.claimed.Answers.Registered;
import dev.headrace.coordinator.claimed.ClaimRefusal;
import dev.headrace.coordinator.claimed.ClaimedGroups;
import dev.headrace.coordinator.claimed.LogBounds;
import dev.headrace.coordinator.claimed.Requests.ClaimRequest;
import dev.headrace.coordinator.claimed.Requests.Commit;
import dev.headrace.coordinator.claimed.Requests.Heartbeat;
import dev.headrace.coordinator.claimed.Requests.Registration;
import dev.headrace.coordinator.claimed.Requests.Subscription;
import dev.headrace.coordinator.claimed.ViewKeeper;
import dev.headrace.coordinator.group.Group;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.coordinator.records.ClientIdentity;
import dev.headrace.coordinator.records.CommittedOffset;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** Coordinators of one partition on a fake clock, and shorthand for asking the latest about one claimed group. */
final class ClaimedScenario {
    static final String GROUP = GroupScenario.GROUP;
    static final int TIMEOUT_MS = 9_000;
    static final Heartbeat PLAIN = new Heartbeat(null, null, null, null, null, null);

    final FakeScheduler scheduler = new FakeScheduler();
    final FakeCluster cluster = new FakeCluster();
    final FakeViews views = new FakeViews();
    final EpochLog log = new EpochLog();
    LogBounds bounds = new LogBounds(10, 1_000);
    GroupCoordinator coordinator;
    ClaimedGroups groups;
    ViewKeeper keeper;

    private long drawnIds;

    ClaimedScenario() {
        failOver();
    }

    /** Another node takes over from a compacted log. Returns the last one, which believes that it still leads. */
    ClaimedGroups failOver() {
        ClaimedGroups deposed = groups;
        log.compactBelow(log.endOffset());
        elect(0);
        scheduler.runDue();
        return deposed;
    }

    void elect(int survivingWrites) {
        coordinator = new GroupCoordinator(scheduler, cluster, () -> new UUID(2, ++drawnIds), Runnable::run);
        keeper = new ViewKeeper(coordinator, views);
        coordinator.afterDeletion(keeper::tidy);
        groups = new ClaimedGroups(
                coordinator,
                cluster,
                partitions -> CompletableFuture.completedFuture(partitions.stream()
                        .filter(cluster::isReadable)
                        .collect(Collectors.toMap(id -> id, id -> bounds))),
                keeper);
        coordinator.lead(0, log.elect(survivingWrites));
    }

    static List<Subscription> topics(String... names) {
        return Stream.of(names).map(name -> new Subscription(name, null)).toList();
    }

    static Registration reading(String... topics) {
        return new Registration(topics(topics), null, null, TIMEOUT_MS, null);
    }

    static Registration inSlot(Integer slot, int slots) {
        return new Registration(topics("orders"), slots, slot, TIMEOUT_MS, null);
    }

    static TopicPartition orders(int partition) {
        return new TopicPartition("orders", partition);
    }

    static ClientIdentity identity(String member) {
        return new ClientIdentity(member, "/127.0.0.1", "User:ann");
    }

    PartitionId id(int partition) {
        return new PartitionId(cluster.topic("orders").id(), partition);
    }

    void join(String... members) {
        Stream.of(members).forEach(member -> register(member, reading("orders")));
    }

    Registered register(String member, Registration request) {
        return answer(groups.register(GROUP, identity(member), request));
    }

    News heartbeat(String member) {
        return answer(send(member, PLAIN));
    }

    News since(String member, News last) {
        return answer(send(
                member,
                new Heartbeat(null, last.partitions().version(), last.nodes().version(), null, null, 0)));
    }

    News acknowledge(String member, long... ids) {
        return answer(send(
                member,
                new Heartbeat(null, null, null, null, LongStream.of(ids).boxed().toList(), null)));
    }

    /** A heartbeat of a member that knows all there is, which must therefore wait. */
    CompletableFuture<News> waiting(String member) {
        News known = heartbeat(member);
        var news = send(
                member,
                new Heartbeat(null, known.partitions().version(), known.nodes().version(), null, null, 60_000));
        assertThat(news).isNotDone();
        return news;
    }

    CompletableFuture<News> send(String member, Heartbeat request) {
        var news = groups.heartbeat(GROUP, member, request, "default");
        scheduler.runDue();
        return news;
    }

    Granted claim(String member, int partition) {
        return claim(member, orders(partition), null);
    }

    Granted claim(String member, TopicPartition partition, Long offset) {
        return answer(groups.claim(GROUP, partition, new ClaimRequest(member, offset)));
    }

    void commit(String member, int partition, long token, long offset) {
        answer(groups.commit(GROUP, orders(partition), new Commit(member, token, offset)));
    }

    void release(String member, int partition, long token) {
        answer(groups.release(GROUP, orders(partition), member, token));
    }

    void leave(String member) {
        answer(groups.leave(GROUP, member));
    }

    Overview overview() {
        return answer(groups.overview(GROUP));
    }

    PartitionDetail detail(int partition) {
        return overview().partitions().get(partition);
    }

    /** As a seek does it. */
    CompletableFuture<?> seek(int partition, long offset) {
        return coordinator.call(GROUP, host -> {
            Group group = host.existing(GROUP);
            host.effects()
                    .write(new GroupRecord.Offset(GROUP, id(partition), new CommittedOffset(offset, -1, "", 0, -1, 0)));
            group.endMemberships(Set.of(id(partition)));
            return true;
        });
    }

    void rule(Set<String> allowedTopics, int minMembers, GroupRules.Pause pause) {
        cluster.rules = new GroupRules(cluster.rules.timing(), allowedTopics, Set.of(), minMembers, pause);
        clusterChanged();
    }

    void clusterChanged() {
        coordinator.clusterChanged();
        scheduler.runDue();
    }

    /** Lets time pass while these members heartbeat. */
    void advanceMs(long durationMs, String... alive) {
        for (long leftMs = durationMs; leftMs > 0; leftMs -= 3_000) {
            Stream.of(alive).forEach(this::heartbeat);
            scheduler.advanceMs(Math.min(3_000, leftMs));
        }
    }

    <T> T answer(CompletableFuture<T> request) {
        scheduler.runDue();
        assertThat(request).isDone();
        try {
            return request.join();
        } catch (CompletionException e) {
            throw (RuntimeException) e.getCause();
        }
    }

    /** Returns the refusal's details and message. */
    static String refused(String code, Runnable call) {
        try {
            call.run();
        } catch (Refusal refusal) {
            assertThat(refusal.code()).as(refusal.getMessage()).isEqualTo(code);
            return (refusal instanceof ClaimRefusal detailed ? detailed.details() + " " : "") + refusal.getMessage();
        }
        throw new AssertionError("Not refused with " + code);
    }
}
