package dev.headrace.coordinator;

import static dev.headrace.coordinator.GroupScenario.GROUP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.assign.PartitionSet;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.GroupRules;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/**
 * Members of both protocols join, stall, die, restart, miss replies and acknowledge late, while topics change, assignments are slow,
 * writes fail, and the coordinator moves to a compacted log.
 */
class AssignedSimulationTest {
    private static final int STEPS = 700;
    private static final int SLOTS = 5;
    private static final int STATIC_SLOTS = 2;

    @Test
    void noPartitionHasTwoOwnersNoCommitIsLostAndTheGroupSettles() {
        Long only = Long.getLong("seed");
        int commits = 0;
        var kindChanges = new HashSet<String>();
        for (long seed :
                (only == null ? LongStream.range(0, Long.getLong("seeds", 100)) : LongStream.of(only)).toArray()) {
            var run = new Run(seed);
            try {
                run.play();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError(
                        "Replay: mvn -pl coordinator -am test -Dtest=AssignedSimulationTest -Dseed=" + seed, e);
            }
            commits += run.acknowledged.size();
            kindChanges.addAll(run.kindChanges);
        }
        if (only == null) {
            assertThat(commits).isPositive();
            assertThat(kindChanges).contains("classic to consumer", "consumer to classic");
        }
    }

    /** One run of an application, which speaks one of the two protocols. */
    private static final class App {
        Beater modern;
        ClassicConsumer classic;
        boolean waiting;
        long stalledUntilMs;

        Set<PartitionId> owned() {
            return modern != null ? modern.owned : classic.owned;
        }

        String id() {
            return modern != null ? modern.id : classic.client.id;
        }

        int epoch() {
            return modern != null ? modern.epoch : classic.client.generation;
        }
    }

    private static final class Run {
        final Random random;
        final GroupScenario group = new GroupScenario();
        final List<App> apps = new ArrayList<>();
        final Queue<Runnable> work = new ArrayDeque<>();
        final List<CompletableFuture<?>> requests = new ArrayList<>();
        final Map<PartitionId, Long> acknowledged = new HashMap<>();
        final Set<Long> refused = new HashSet<>();
        final Set<String> kindChanges = new HashSet<>();
        String kind = "";
        int modernPercent;
        int started;
        long lastOffset;
        boolean calm;

        /** Without a fault, an unavailable coordinator means a bug that a reload would hide. */
        boolean faultInjected;

        Run(long seed) {
            random = new Random(seed);
            modernPercent = 50 * random.nextInt(3);
            group.workers = work::add;
            group.cluster.rules = GroupRules.unrestricted(new GroupRules.Timing(Client.SESSION_MS, 1_000, 0));
            IntStream.range(0, SLOTS).forEach(slot -> apps.add(start(slot)));
        }

        App start(int slot) {
            var app = new App();
            String instanceId = slot < STATIC_SLOTS ? "s" + slot : null;
            if (random.nextInt(100) < modernPercent) {
                app.modern = group.staticBeater("m" + started++, instanceId);
                app.modern.slow = random.nextBoolean();
                app.modern.assignor = random.nextInt(4) == 0 ? "range" : null;
            } else {
                app.classic = new ClassicConsumer(
                        group,
                        instanceId == null ? group.client("c" + slot) : group.staticClient(instanceId),
                        random.nextBoolean());
            }
            return app;
        }

        void play() {
            // An offset keeps the group from being swept.
            group.client("admin").commit("payments", 0);
            group.log.acknowledgesAtOnce = false;
            for (int step = 0; step < STEPS; step++) {
                step();
                group.scheduler.runDue();
                group.log.acknowledge(random.nextInt(4));
                group.scheduler.runDue();
            }
            settle();
            checkOffsets();
            group.assertLogRebuildsState();
            group.advanceMs(10L * Client.REBALANCE_MS);
            finishWork();
            assertThat(group.kindAndState()).endsWith("Empty");
            assertThat(group.scheduler.pendingTasks())
                    .as("only the sweep is left")
                    .isOne();
            assertThat(requests).allMatch(CompletableFuture::isDone);
        }

        void step() {
            int slot = random.nextInt(SLOTS);
            App app = apps.get(slot);
            int dice = random.nextInt(1000);
            if (dice < 560) {
                talk(app);
            } else if (dice < 680) {
                commit(app);
            } else if (dice < 800) {
                finishWork();
            } else if (dice < 930) {
                advance(random.nextInt(8) == 0 ? random.nextInt(4_000) : random.nextInt(200));
            } else if (dice < 960) {
                restart(slot);
            } else if (dice < 968) {
                app.stalledUntilMs = group.scheduler.monotonicMs() + random.nextInt(2 * Client.SESSION_MS);
            } else if (dice < 976 && app.modern != null) {
                app.modern.regex = app.modern.regex.isEmpty() ? "extra.*" : "";
            } else if (dice < 984) {
                changeTopics();
            } else if (dice < 987) {
                modernPercent = 50 * random.nextInt(3);
            } else if (dice < 989) {
                ask(
                        host -> {
                            host.existing(GROUP).endMemberships(Set.of());
                            return true;
                        },
                        done -> {});
            } else {
                fault();
            }
        }

        void talk(App app) {
            if (app.waiting || app.stalledUntilMs > group.scheduler.monotonicMs()) {
                return;
            }
            app.waiting = true;
            boolean lost = !calm && random.nextInt(20) == 0;
            if (app.modern != null) {
                Beater member = calm || random.nextBoolean() ? app.modern.giveUp() : app.modern;
                expect(member.send(), reply -> {
                    assertThat(Errors.forCode(reply.errorCode()))
                            .isNotIn(Errors.FENCED_MEMBER_EPOCH, Errors.GROUP_ID_NOT_FOUND, Errors.INVALID_REQUEST);
                    checkExpected(Errors.forCode(reply.errorCode()));
                    hear(app, lost ? member::missReply : () -> member.learn(reply));
                });
            } else {
                expect(app.classic.send(), learning -> {
                    hear(app, lost ? app.classic::missReply : learning);
                    checkExpected(lost ? Errors.NONE : app.classic.error);
                });
            }
        }

        void hear(App app, Runnable learning) {
            var before = Set.copyOf(app.owned());
            learning.run();
            app.waiting = false;
            if (apps.contains(app)) {
                for (PartitionId taken :
                        PartitionSet.of(app.owned()).filter(partition -> !before.contains(partition))) {
                    apps.stream()
                            .filter(other -> !other.equals(app) && other.owned().contains(taken))
                            .forEach(other -> checkFenced(other, taken));
                }
            }
        }

        /** Only a member that was removed, and has yet to hear so, may still believe that it owns what another got. */
        void checkFenced(App former, PartitionId partition) {
            String id = former.id();
            var request = group.commitRequest(partition, ++lastOffset, id, former.epoch());
            // A classic group goes on without a static member that is late, and fences it by its generation alone.
            boolean mayStay = former.classic != null && former.classic.client.instanceId != null;
            expect(
                    group.coordinator.commitOffsets(request, (short) 10),
                    reply -> assertThat(errorOf(reply))
                            .as("the commit of %s for %s", id, partition)
                            .isNotEqualTo(Errors.NONE)
                            .matches(error -> mayStay
                                    || faultInjected
                                    || error == Errors.UNKNOWN_MEMBER_ID
                                    || error == Errors.UNKNOWN_TOPIC_OR_PARTITION));
        }

        void commit(App app) {
            if (app.owned().isEmpty() || app.stalledUntilMs > group.scheduler.monotonicMs()) {
                return;
            }
            PartitionId partition = List.copyOf(PartitionSet.of(app.owned()))
                    .get(random.nextInt(app.owned().size()));
            long offset = ++lastOffset;
            expect(
                    group.coordinator.commitOffsets(
                            group.commitRequest(partition, offset, app.id(), app.epoch()), (short) 10),
                    reply -> {
                        Errors error = errorOf(reply);
                        checkExpected(error);
                        assertThat(error).as("an owner's commit").isNotEqualTo(Errors.STALE_MEMBER_EPOCH);
                        if (error == Errors.NONE) {
                            acknowledged.merge(partition, offset, Math::max);
                        } else if (!faultInjected) {
                            refused.add(offset);
                        }
                    });
        }

        /** The old run is killed, or says goodbye. The new one may speak the other protocol. */
        void restart(int slot) {
            App old = apps.set(slot, start(slot));
            if (random.nextInt(4) == 0 || old.waiting) {
                return;
            }
            if (old.modern != null) {
                requests.add(old.modern.send(old.modern.fullRequest().setMemberEpoch(slot < STATIC_SLOTS ? -2 : -1)));
            } else if (slot >= STATIC_SLOTS) {
                requests.add(group.coordinator.leave(GROUP, List.of(old.classic.client.identity())));
            }
        }

        void changeTopics() {
            if (random.nextBoolean()) {
                group.cluster.grow("orders", group.cluster.topic("orders").partitionCount() + 1);
            } else if (group.cluster.topic("extra") == null) {
                group.cluster.create("extra", 3);
            } else {
                group.cluster.delete("extra");
            }
            group.clusterChanged();
        }

        void finishWork() {
            while (!work.isEmpty()) {
                work.remove().run();
            }
            ask(
                    host -> host.existing(GROUP).isEmpty()
                            ? ""
                            : host.existing(GROUP).kind().label(),
                    now -> {
                        kindChanges.add(kind + " to " + now);
                        kind = now;
                    });
        }

        void advance(int durationMs) {
            group.scheduler.runDue();
            group.log.acknowledgeAll();
            group.advanceMs(durationMs);
        }

        void fault() {
            faultInjected = true;
            group.log.failWrites(random.nextInt(3));
            if (random.nextBoolean()) {
                group.log = group.log.compacted(random.nextInt(group.log.batchCount() + 1));
                group.reload();
            }
            group.log.acknowledgesAtOnce = true;
            do {
                advance(500);
            } while (group.describe(GROUP).errorCode() == Errors.COORDINATOR_NOT_AVAILABLE.code());
            faultInjected = false;
            checkOffsets();
            group.log.acknowledgesAtOnce = false;
        }

        void settle() {
            calm = true;
            group.log.acknowledgesAtOnce = true;
            for (int round = 0; round < 120; round++) {
                apps.forEach(this::talk);
                advance(250);
                finishWork();
                advance(250);
            }
            boolean anyModern = apps.stream().anyMatch(app -> app.modern != null);
            boolean readsExtra = group.cluster.topic("extra") != null
                    && apps.stream().anyMatch(app -> app.modern != null && !app.modern.regex.isEmpty());
            assertThat(group.kindAndState()).isEqualTo(anyModern ? "consumer Stable" : "classic Stable");
            assertThat(apps.stream().flatMap(app -> app.owned().stream()))
                    .containsExactlyInAnyOrderElementsOf(
                            readsExtra ? group.partitionsOf("orders", "extra") : group.partitionsOf("orders"));
        }

        void checkOffsets() {
            requests.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
            requests.removeIf(CompletableFuture::isDone);
            var stored = group.answer(group.coordinator.call(GROUP, host -> Map.copyOf(host.offsetsOf(GROUP))));
            acknowledged.forEach((partition, offset) ->
                    assertThat(stored.get(partition).offset()).isGreaterThanOrEqualTo(offset));
            assertThat(stored.values()).noneMatch(offset -> refused.contains(offset.offset()));
        }

        void checkExpected(Errors error) {
            if (!faultInjected) {
                assertThat(error).isNotIn(Errors.COORDINATOR_NOT_AVAILABLE, Errors.UNKNOWN_SERVER_ERROR);
            }
        }

        <T> void ask(Function<GroupHost, T> question, Consumer<T> answered) {
            requests.add(
                    group.coordinator.call(GROUP, question).thenAccept(answered).exceptionally(refusal -> null));
        }

        <T> void expect(CompletableFuture<T> request, Consumer<T> check) {
            requests.add(request.thenAccept(check));
        }

        static Errors errorOf(OffsetCommitResponseData reply) {
            return Errors.forCode(reply.topics().get(0).partitions().get(0).errorCode());
        }
    }
}
