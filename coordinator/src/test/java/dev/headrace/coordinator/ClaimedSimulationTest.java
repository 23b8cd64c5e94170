package dev.headrace.coordinator;

import static dev.headrace.coordinator.ClaimedScenario.GROUP;
import static dev.headrace.coordinator.ClaimedScenario.TIMEOUT_MS;
import static dev.headrace.coordinator.ClaimedScenario.identity;
import static dev.headrace.coordinator.ClaimedScenario.orders;
import static dev.headrace.coordinator.ClaimedScenario.reading;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.claimed.Answers.Granted;
import dev.headrace.coordinator.claimed.Answers.News;
import dev.headrace.coordinator.claimed.Answers.PartitionChanges;
import dev.headrace.coordinator.claimed.Answers.PartitionDetail;
import dev.headrace.coordinator.claimed.Answers.PartitionEntry;
import dev.headrace.coordinator.claimed.ClaimedGroups;
import dev.headrace.coordinator.claimed.LogBounds;
import dev.headrace.coordinator.claimed.Order;
import dev.headrace.coordinator.claimed.Requests.ClaimRequest;
import dev.headrace.coordinator.claimed.Requests.Commit;
import dev.headrace.coordinator.claimed.Requests.Heartbeat;
import dev.headrace.coordinator.steer.Seek;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Members that follow the manual join, stall and die, over a network that delays and loses calls. An operator seeks, the
 * coordinator moves, the log is compacted, and deposed coordinators go on answering the members that still reach them.
 */
class ClaimedSimulationTest {
    private static final int STEPS = 1_500;
    private static final int PARTITIONS = 4;

    private final Map<String, Integer> seen = new TreeMap<>();

    @Test
    void noPartitionHasTwoOwnersAndNoCommitIsLost() {
        Long only = Long.getLong("seed");
        for (long seed :
                (only == null ? LongStream.range(0, Long.getLong("seeds", 60)) : LongStream.of(only)).toArray()) {
            try {
                new Run(seed).play();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError(
                        "Replay: mvn -pl coordinator -am test -Dtest=ClaimedSimulationTest -Dseed=" + seed, e);
            }
        }
        if (only == null) {
            assertThat(seen)
                    .containsKeys(
                            "commit",
                            "release",
                            "changes",
                            "refused after waking",
                            "call to the deposed",
                            "seek obeyed");
        }
    }

    private final class Run {
        final Random random;
        final ClaimedScenario group = new ClaimedScenario();
        final List<Member> members = new ArrayList<>();
        final List<Runnable> replies = new ArrayList<>();
        final long[] highestToken = new long[PARTITIONS];
        final long[] highestCommit = new long[PARTITIONS];
        final Map<Long, String> ownerByToken = new HashMap<>();
        final Map<String, Map<Integer, PartitionEntry>> listByVersion = new HashMap<>();
        int started;
        int seeks;

        Run(long seed) {
            random = new Random(seed);
            group.bounds = new LogBounds(0, Long.MAX_VALUE);
            group.log.acknowledgesAtOnce = false;
            Stream.generate(Member::new).limit(3).forEach(members::add);
        }

        void play() {
            for (int step = 0; step < STEPS; step++) {
                disturb();
                members.stream().filter(Member::isAwake).forEach(Member::act);
                group.scheduler.advanceMs(random.nextInt(200));
                group.log.acknowledge(random.nextInt(6));
                group.scheduler.runDue();
                List<Runnable> due = List.copyOf(replies);
                replies.clear();
                due.forEach(Runnable::run);
                for (int partition = 0; partition < PARTITIONS; partition++) {
                    checkOneOwner(partition);
                }
            }
            group.log.acknowledgesAtOnce = true;
            group.failOver();
            for (PartitionDetail end : group.overview().partitions()) {
                assertThat(Objects.requireNonNullElse(end.committedOffset(), 0L))
                        .isGreaterThanOrEqualTo(highestCommit[end.partition()]);
            }
        }

        void disturb() {
            int index = random.nextInt(members.size());
            switch (random.nextInt(250)) {
                case 0 -> members.set(index, new Member());
                case 1, 2 -> members.get(index).stalledUntilMs = nowMs() + random.nextInt(3 * TIMEOUT_MS);
                case 3, 4 -> {
                    group.log.compactBelow((long) (random.nextDouble() * group.log.endOffset()));
                    group.elect(random.nextInt(3));
                }
                case 5, 6, 7, 8, 9 -> members.get(index).route = group.groups;
                case 10, 11 -> seek(random.nextInt(PARTITIONS));
                default -> {}
            }
        }

        /** It goes far past all that was read, so a commit of an older position would show as a lost one. */
        void seek(int partition) {
            long offset = ++seeks * 1_000_000L;
            var moved = Map.of(new PartitionId(group.cluster.topic("orders").id(), partition), offset);
            var unused = group.coordinator
                    .call(GROUP, host -> Seek.decide(host, GROUP, moved, false))
                    .thenRun(() -> highestCommit[partition] = Math.max(highestCommit[partition], offset));
        }

        /** A stalled member counts too: it may wake at any moment and trust its lease. */
        void checkOneOwner(int partition) {
            List<String> owners = members.stream()
                    .filter(member -> member.held.containsKey(partition) && nowMs() < member.leaseEndMs)
                    .map(member -> member.id)
                    .toList();
            if (owners.size() > 1) {
                throw new AssertionError(owners + " all own partition " + partition);
            }
        }

        long nowMs() {
            return group.scheduler.monotonicMs();
        }

        void count(String event) {
            seen.merge(event, 1, Integer::sum);
        }

        private final class Member {
            final String id = "m" + started++;
            final Map<Integer, Granted> held = new TreeMap<>();
            /** It asks one thing of a partition at a time. */
            final Set<Integer> busy = new HashSet<>();
            /** A release may land late, so its token is never trusted again. */
            final Set<Long> renounced = new HashSet<>();

            List<Long> obeyed = List.of();
            ClaimedGroups route = group.groups;
            long session = -1;
            long leaseEndMs;
            long nextBeatMs;
            long stalledUntilMs;
            String version;
            String nodesVersion;

            boolean isAwake() {
                return nowMs() >= stalledUntilMs;
            }

            void act() {
                if (nowMs() >= nextBeatMs) {
                    nextBeatMs = nowMs() + 500 + random.nextInt(3_000);
                    renew();
                }
                int partition = random.nextInt(3 * PARTITIONS);
                if (partition >= PARTITIONS || session < 0 || !busy.add(partition)) {
                    return;
                }
                Granted claim = held.get(partition);
                if (claim == null) {
                    claim(partition);
                } else if (random.nextInt(6) == 0) {
                    release(partition, claim.token());
                } else {
                    // Also past its lease, like a member that stalled just after checking it.
                    commit(partition, claim);
                }
            }

            void renew() {
                long sentMs = nowMs();
                long sentIn = session;
                if (sentIn < 0) {
                    call(to -> to.register(GROUP, identity(id), reading("orders")), (done, code) -> {
                        if (done != null && session < 0) {
                            session = done.session();
                            leaseEndMs = sentMs + TIMEOUT_MS;
                        }
                    });
                    return;
                }
                var beat = new Heartbeat(sentIn, version, nodesVersion, null, obeyed, random.nextInt(2) * 5_000);
                call(to -> to.heartbeat(GROUP, id, beat, "default"), (news, code) -> {
                    if (news != null && session == sentIn) {
                        leaseEndMs = Math.max(leaseEndMs, sentMs + TIMEOUT_MS);
                        hear(beat, news);
                        obey(news.orders());
                    } else if (session == sentIn && code.equals("UNKNOWN_MEMBER_ID")) {
                        session = -1;
                        held.clear();
                    }
                });
            }

            /** An order for a partition that it does not hold yet stays open until it does. */
            void obey(List<Order> orders) {
                var done = new ArrayList<Long>();
                for (Order order : orders) {
                    if (order instanceof Order.Seek seek && held.containsKey(seek.partition())) {
                        if (held.get(seek.partition()).token() < seek.token()) {
                            held.put(seek.partition(), new Granted(seek.token(), seek.offset(), session));
                            highestToken[seek.partition()] = Math.max(highestToken[seek.partition()], seek.token());
                            count("seek obeyed");
                        }
                        done.add(seek.id());
                    }
                }
                obeyed = done;
            }

            /** Whichever coordinator and changes lead to a version, it always names the same list. */
            void hear(Heartbeat beat, News news) {
                nodesVersion =
                        news.nodes() == null ? nodesVersion : news.nodes().version();
                PartitionChanges changes = news.partitions();
                if (changes != null) {
                    Map<Integer, PartitionEntry> list =
                            new TreeMap<>(changes.complete() ? Map.of() : listByVersion.get(beat.partitionsVersion()));
                    changes.changed().forEach(entry -> list.put(entry.partition(), entry));
                    version = changes.version();
                    assertThat(list)
                            .hasSize(PARTITIONS)
                            .isEqualTo(listByVersion.computeIfAbsent(version, same -> list));
                    count(changes.complete() ? "list" : "changes");
                }
            }

            void claim(int partition) {
                long tokenBefore = highestToken[partition];
                long commitBefore = highestCommit[partition];
                call(to -> to.claim(GROUP, orders(partition), new ClaimRequest(id, null)), (granted, code) -> {
                    if (granted != null) {
                        assertThat(granted.token()).isGreaterThanOrEqualTo(tokenBefore);
                        assertThat(granted.offset()).as("the next offset").isGreaterThanOrEqualTo(commitBefore);
                        String owner = id + " " + granted.session() + " " + partition;
                        assertThat(ownerByToken.computeIfAbsent(granted.token(), token -> owner))
                                .isEqualTo(owner);
                        highestToken[partition] = Math.max(highestToken[partition], granted.token());
                        if (renounced.contains(granted.token())) {
                            release(partition, granted.token());
                            return;
                        }
                        if (granted.session() == session) {
                            held.put(partition, granted);
                        }
                    }
                    busy.remove(partition);
                });
            }

            void release(int partition, long token) {
                held.remove(partition);
                renounced.add(token);
                call(to -> to.release(GROUP, orders(partition), id, token), (done, code) -> {
                    busy.remove(partition);
                    count(done == null ? "failed release" : "release");
                });
            }

            void commit(int partition, Granted claim) {
                boolean superseded = claim.token() < highestToken[partition];
                var commit = new Commit(id, claim.token(), claim.offset() + 1);
                held.put(partition, new Granted(claim.token(), commit.offset(), claim.session()));
                call(to -> to.commit(GROUP, orders(partition), commit), (done, code) -> {
                    busy.remove(partition);
                    if (done != null) {
                        assertThat(superseded)
                                .as("a commit under a token that another has followed")
                                .isFalse();
                        highestCommit[partition] = Math.max(highestCommit[partition], commit.offset());
                        count("commit");
                    } else if (superseded && code.equals("STALE_TOKEN")) {
                        count("refused after waking");
                    }
                });
            }

            /** A call that reaches a coordinator is over when that answers, though the answer may then be lost. */
            <T> void call(Function<ClaimedGroups, CompletableFuture<T>> request, BiConsumer<T, String> heard) {
                ClaimedGroups to = random.nextInt(8) == 0 ? group.groups : route;
                if (to != group.groups) {
                    count("call to the deposed");
                }
                group.scheduler.schedule(delayMs(), () -> {
                    var unused = request.apply(to).whenComplete((value, failure) -> reply(value, failure, heard));
                });
            }

            <T> void reply(T value, Throwable failure, BiConsumer<T, String> heard) {
                Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
                boolean lost = random.nextInt(30) == 0;
                Runnable hear =
                        () -> heard.accept(lost ? null : value, lost || cause == null ? "" : ((Refusal) cause).code());
                group.scheduler.schedule(delayMs(), () -> deliver(hear));
            }

            void deliver(Runnable hear) {
                if (isAwake()) {
                    replies.add(hear);
                } else {
                    group.scheduler.schedule(stalledUntilMs - nowMs() + random.nextInt(1_000), () -> deliver(hear));
                }
            }

            long delayMs() {
                return random.nextInt(random.nextInt(60) == 0 ? 2 * TIMEOUT_MS : 50);
            }
        }
    }
}
