package dev.headrace.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/** Members join, stall, restart and leave at random, while writes fail and the coordinator moves. */
class GroupSimulationTest {
    private static final int STEPS = 600;

    @Test
    void noGenerationIsToldTwoWaysAndNoCommitIsLost() {
        Long only = Long.getLong("seed");
        int generations = 0;
        int commits = 0;
        for (long seed : (only == null ? LongStream.range(0, 150) : LongStream.of(only)).toArray()) {
            var run = new Run(seed);
            try {
                run.play();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError(
                        "Replay: mvn -pl coordinator -am test -Dtest=GroupSimulationTest -Dseed=" + seed, e);
            }
            generations += run.protocolByGeneration.size();
            commits += run.acknowledgedCommits;
        }
        assertThat(generations).isPositive();
        assertThat(commits).isPositive();
    }

    private static final class Run {
        final Random random;
        final GroupScenario group = new GroupScenario();
        final List<Client> clients = new ArrayList<>();
        final List<CompletableFuture<?>> requests = new ArrayList<>();
        final Map<Integer, String> protocolByGeneration = new HashMap<>();
        final Map<Client, CompletableFuture<?>> joins = new HashMap<>();
        int newestGenerationTold;
        int acknowledgedCommits;
        long lastOffset;
        long acknowledgedOffset = -1;

        /** Without a fault, an unavailable coordinator means a bug that a reload would hide. */
        boolean faultInjected;

        Run(long seed) {
            random = new Random(seed);
            for (int i = 0; i < 4; i++) {
                clients.add(newClient(i));
            }
        }

        Client newClient(int slot) {
            Client client = slot < 2 ? group.staticClient("s" + slot) : group.client("d" + slot);
            client.version = (short) (slot < 2 ? 5 + random.nextInt(5) : random.nextInt(10));
            client.protocols = random.nextBoolean() ? List.of("range", "sticky") : List.of("sticky", "range");
            return client;
        }

        void play() {
            // An offset keeps the group, and so its count of generations, from being swept.
            group.client("admin").commit("payments", 0);
            group.log.acknowledgesAtOnce = false;
            for (int step = 0; step < STEPS; step++) {
                step();
                if (random.nextInt(3) > 0) {
                    group.scheduler.runDue();
                    group.log.acknowledge(random.nextInt(4));
                    group.scheduler.runDue();
                }
            }
            settle();
            assertThat(group.committed("orders")).isBetween(acknowledgedOffset, lastOffset);
            group.assertLogRebuildsState();
            group.advanceMs(10L * Client.REBALANCE_MS);
            assertThat(group.state()).isEqualTo("Empty");
            assertThat(group.scheduler.pendingTasks())
                    .as("only the sweep is left")
                    .isOne();
            assertThat(requests).allMatch(CompletableFuture::isDone);
            requests.forEach(CompletableFuture::join);
        }

        void step() {
            int slot = random.nextInt(clients.size());
            Client client = clients.get(slot);
            int dice = random.nextInt(100);
            if (dice < 28) {
                join(client);
            } else if (dice < 50) {
                sync(client);
            } else if (dice < 60) {
                expect(client.sendHeartbeat(), this::checkExpected);
            } else if (dice < 80) {
                commit(client);
            } else if (dice < 82) {
                requests.add(group.coordinator.leave(GroupScenario.GROUP, List.of(client.identity())));
            } else if (dice < 84) {
                clients.set(slot, newClient(slot));
            } else if (dice < 86) {
                client.metadata = Client.subscription("orders", "t" + random.nextInt(3));
            } else if (dice < 98) {
                advance(random.nextInt(4) == 0 ? random.nextInt(8_000) : random.nextInt(200));
            } else {
                fault();
            }
        }

        void advance(int durationMs) {
            group.scheduler.runDue();
            group.log.acknowledgeAll();
            group.advanceMs(durationMs);
        }

        void fault() {
            group.scheduler.runDue();
            faultInjected = true;
            group.log.failWrites(random.nextInt(3));
            if (random.nextBoolean()) {
                group.log = group.log.compacted(random.nextInt(group.log.batchCount() + 1));
                group.log.acknowledgesAtOnce = false;
                group.reload();
            }
            settle();
            faultInjected = false;
            assertThat(group.committed("orders")).isBetween(acknowledgedOffset, lastOffset);
            group.log.acknowledgesAtOnce = false;
        }

        void settle() {
            group.log.acknowledgesAtOnce = true;
            advance(1_000);
            while (group.describe(GroupScenario.GROUP).errorCode() != 0 && faultInjected) {
                advance(1_000);
            }
        }

        void join(Client client) {
            if (joins.containsKey(client) && !joins.get(client).isDone()) {
                return;
            }
            var reply = client.sendJoin();
            joins.put(client, reply);
            expect(reply, joined -> {
                client.learn(joined);
                checkExpected(client.joinError());
                if (client.joinError() == Errors.NONE) {
                    checkGeneration(joined);
                } else if (client.joinError() == Errors.UNKNOWN_MEMBER_ID
                        || client.joinError() == Errors.FENCED_INSTANCE_ID) {
                    client.id = "";
                }
            });
        }

        void checkGeneration(JoinGroupResponseData joined) {
            assertThat(joined.generationId()).isGreaterThanOrEqualTo(newestGenerationTold);
            newestGenerationTold = joined.generationId();
            protocolByGeneration.putIfAbsent(joined.generationId(), joined.protocolName());
            assertThat(protocolByGeneration).containsEntry(joined.generationId(), joined.protocolName());
        }

        void sync(Client client) {
            var request = client.syncRequest();
            expect(group.coordinator.sync(request), reply -> {
                checkExpected(Errors.forCode(reply.errorCode()));
                if (reply.errorCode() == 0 && reply.assignment().length > 0) {
                    client.synced = reply;
                    // A restarted static member inherits what was assigned to its predecessor.
                    String owner = client.instanceId == null ? request.memberId() : client.instanceId;
                    assertThat(client.assignment()).startsWith(owner).endsWith("@" + request.generationId());
                }
            });
        }

        void commit(Client client) {
            if (client.generation < 0) {
                return;
            }
            var request = client.commitRequest("orders", 0, ++lastOffset);
            long offset = lastOffset;
            expect(group.coordinator.commitOffsets(request, (short) 9), reply -> {
                Errors error =
                        Errors.forCode(reply.topics().get(0).partitions().get(0).errorCode());
                checkExpected(error);
                if (error == Errors.NONE) {
                    assertThat(request.generationIdOrMemberEpoch()).isEqualTo(newestGenerationTold);
                    assertThat(offset).isGreaterThan(acknowledgedOffset);
                    acknowledgedOffset = offset;
                    acknowledgedCommits++;
                }
            });
        }

        void checkExpected(Errors error) {
            if (!faultInjected) {
                assertThat(error).isNotIn(Errors.COORDINATOR_NOT_AVAILABLE, Errors.UNKNOWN_SERVER_ERROR);
            }
        }

        <T> void expect(CompletableFuture<T> request, Consumer<T> check) {
            requests.add(request.thenAccept(check));
        }
    }
}
