package dev.headrace.coordinator;

import static dev.headrace.coordinator.TransactionScenario.A;
import static dev.headrace.coordinator.TransactionScenario.B;
import static dev.headrace.coordinator.TransactionScenario.ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.coordinator.TransactionScenario.Flight;
import dev.headrace.coordinator.transaction.Enrolment;
import dev.headrace.coordinator.transaction.Producer;
import dev.headrace.coordinator.transaction.TransactionCoordinator;
import dev.headrace.coordinator.transaction.TransactionCoordinator.Grant;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.records.Marker;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;

/**
 * Producers of both protocols take one id from each other, stall and repeat themselves. Markers are delayed, lost and
 * doubled, leaders and the coordinator move, the log is compacted, and deposed coordinators go on being asked.
 */
class TransactionSimulationTest {
    private static final int STEPS = 1_500;
    private static final int SHORT_TIMEOUT_MS = 8_000;
    private static final Set<Errors> TRY_AGAIN = Set.of(
            Errors.NOT_COORDINATOR,
            Errors.COORDINATOR_NOT_AVAILABLE,
            Errors.COORDINATOR_LOAD_IN_PROGRESS,
            Errors.CONCURRENT_TRANSACTIONS);

    private final Set<String> seen = new TreeSet<>();

    @Test
    void everyTransactionEndsEverywhereAsItsProducerWasTold() {
        Long only = Long.getLong("seed");
        for (long seed :
                (only == null ? LongStream.range(0, Long.getLong("seeds", 100)) : LongStream.of(only)).toArray()) {
            try {
                new Run(seed).play();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError(
                        "Replay: mvn -pl coordinator -am test -Dtest=TransactionSimulationTest -Dseed=" + seed, e);
            }
        }
        if (only == null) {
            assertThat(seen).contains("committed", "aborted", "commit refused", "repeated");
        }
    }

    /** One transaction, as its producer and as the partitions saw it. */
    private static final class Attempt {
        final Set<Boolean> markedAs = new HashSet<>();
        boolean commitAsked;
        Boolean told;
    }

    /** What a partition knows of the one producer id. */
    private static final class Partition {
        final Set<Attempt> open = new LinkedHashSet<>();
        int producerEpoch;
        int coordinatorEpoch;
    }

    private final class Run {
        private final Random random;
        private final TransactionScenario s = new TransactionScenario();
        private final Map<PartitionId, Partition> partitions = Map.of(A, new Partition(), B, new Partition());
        private final List<Attempt> attempts = new ArrayList<>();
        private final List<Client> clients = new ArrayList<>();
        private final List<Runnable> echoes = new ArrayList<>();
        private final List<Flight> strays = new ArrayList<>();
        private TransactionCoordinator deposed;
        private long connections;

        Run(long seed) {
            random = new Random(seed);
            s.networkHolds = true;
            s.log.acknowledgesAtOnce = false;
            s.onMarker = this::mark;
            clients.add(new Client());
        }

        void play() {
            for (int step = 0; step < STEPS; step++) {
                step(random.nextInt(1000));
                s.clock.runDue();
            }
            s.log.acknowledgesAtOnce = true;
            s.log.acknowledge(Integer.MAX_VALUE);
            s.releaseNetwork();
            s.clock.advanceMs(60_000);

            assertThat(s.now(s.coordinator.census()).oldestAgeMs()).isZero();
            partitions.values().forEach(partition -> assertThat(partition.open).isEmpty());
            for (Attempt attempt : attempts) {
                assertThat(attempt.markedAs).hasSizeLessThan(2);
                if (attempt.told != null || !attempt.commitAsked) {
                    assertThat(attempt.markedAs).isSubsetOf(Set.of(Boolean.TRUE.equals(attempt.told)));
                }
            }
        }

        private void step(int dice) {
            if (dice < 350) {
                clients.get(random.nextInt(4) > 0 ? clients.size() - 1 : random.nextInt(clients.size()))
                        .act();
            } else if (dice < 600) {
                s.log.acknowledge(1 + random.nextInt(2));
            } else if (dice < 830) {
                moveAFlight();
            } else if (dice < 900) {
                s.clock.advanceMs(random.nextInt(25) == 0 ? SHORT_TIMEOUT_MS : random.nextInt(300));
            } else if (dice < 930 && !strays.isEmpty()) {
                s.arrive(strays.remove(random.nextInt(strays.size())));
            } else if (dice < 960 && !echoes.isEmpty()) {
                seen.add("repeated");
                echoes.remove(random.nextInt(echoes.size())).run();
            } else if (dice >= 960) {
                disturb(random.nextInt(8));
            }
        }

        private void disturb(int kind) {
            switch (kind) {
                case 0, 1 -> {
                    if (deposed != null) {
                        deposed.resign(0);
                    }
                    deposed = s.moveCoordinator(random.nextInt(3));
                }
                case 2 -> s.log.compactBelow(s.log.endOffset());
                case 3 -> s.restart(1 + random.nextInt(2));
                case 4 -> s.lead(random.nextBoolean() ? A : B, 1 + random.nextInt(2));
                case 5 -> clients.add(new Client());
                default -> clients.get(random.nextInt(clients.size())).stopWaiting();
            }
        }

        private void moveAFlight() {
            if (s.flights.isEmpty()) {
                return;
            }
            Flight flight = s.flights.remove(random.nextInt(s.flights.size()));
            int fate = random.nextInt(6);
            if (fate < 2) {
                strays.add(flight);
            }
            if (fate == 0) {
                flight.timeOut();
            } else {
                s.arrive(flight);
            }
        }

        private void mark(PartitionId id, Marker marker) {
            Partition partition = partitions.get(id);
            if (marker.coordinatorEpoch() < partition.coordinatorEpoch) {
                throw new Refusal(Errors.TRANSACTION_COORDINATOR_FENCED, "deposed");
            }
            if (marker.producerEpoch() < partition.producerEpoch) {
                throw new Refusal(Errors.INVALID_PRODUCER_EPOCH, "old");
            }
            partition.coordinatorEpoch = marker.coordinatorEpoch();
            partition.producerEpoch = marker.producerEpoch();
            partition.open.forEach(attempt -> attempt.markedAs.add(marker.commit()));
            partition.open.clear();
        }

        private TransactionCoordinator anyCoordinator() {
            return deposed != null && random.nextInt(10) == 0 ? deposed : s.coordinator;
        }

        /** It asks one thing at a time, and asks it again until it has a definite answer. */
        private final class Client {
            private final boolean bumps = random.nextBoolean();
            private long connectionId = ++connections;
            private Producer self;
            private Attempt attempt;
            private Runnable question;
            private Object awaited;
            private boolean mustResume;
            private boolean fenced;

            void act() {
                if (fenced || awaited != null) {
                    return;
                }
                if (question == null) {
                    question = self == null || mustResume
                            ? this::init
                            : attempt == null || random.nextBoolean() ? writing() : ending(random.nextInt(4) > 0);
                }
                question.run();
            }

            /** Without an epoch for each transaction, a request that is overtaken cannot be told from a new one. */
            void stopWaiting() {
                if (bumps && self != null) {
                    awaited = null;
                }
            }

            private <T> void ask(
                    Function<TransactionCoordinator, CompletableFuture<T>> request,
                    Function<T, Errors> errorOf,
                    Consumer<T> onAnswer) {
                if (bumps && self != null && random.nextInt(3) == 0) {
                    echoes.add(() -> {
                        var unused = request.apply(anyCoordinator());
                    });
                }
                CompletableFuture<T> answer = request.apply(anyCoordinator());
                var ticket = new Object();
                awaited = ticket;
                var unused = answer.thenAccept(value -> {
                    if (ticket.equals(awaited)) {
                        awaited = null;
                        if (!TRY_AGAIN.contains(errorOf.apply(value))) {
                            question = null;
                            onAnswer.accept(value);
                        }
                    }
                });
            }

            private void init() {
                Producer before = self;
                ask(coordinator -> coordinator.init(ID, SHORT_TIMEOUT_MS, before), Grant::error, grant -> {
                    fenced = grant.error() != Errors.NONE;
                    self = grant.producer();
                    mustResume = false;
                    attempt = null;
                });
            }

            private Runnable writing() {
                PartitionId id = random.nextBoolean() ? A : B;
                var enrolment = new Enrolment(ID, self.id(), self.epoch(), List.of(id), true);
                return () -> ask(
                        coordinator -> coordinator.enrol(enrolment, connectionId), errors -> errors.get(id), errors -> {
                            Partition partition = partitions.get(id);
                            if (errors.get(id) != Errors.NONE) {
                                mustResume = true;
                            } else if (self.epoch() < partition.producerEpoch) {
                                mustResume = true;
                            } else {
                                if (attempt == null) {
                                    attempt = new Attempt();
                                    attempts.add(attempt);
                                }
                                partition.producerEpoch = self.epoch();
                                partition.open.add(attempt);
                            }
                        });
            }

            private Runnable ending(boolean commit) {
                Producer ender = self;
                attempt.commitAsked = commit;
                if (!bumps && random.nextInt(3) == 0) {
                    // Its first try is held up on a connection that it gives up.
                    long abandoned = connectionId;
                    connectionId = ++connections;
                    echoes.add(() -> {
                        var unused = anyCoordinator().end(ID, ender, commit, false, abandoned);
                    });
                }
                return () -> ask(
                        coordinator -> coordinator.end(ID, ender, commit, bumps, connectionId), Grant::error, grant -> {
                            mustResume = grant.error() != Errors.NONE;
                            attempt.told = commit && !mustResume;
                            seen.add(attempt.told ? "committed" : commit ? "commit refused" : "aborted");
                            attempt = null;
                            self = mustResume ? self : grant.producer();
                        });
            }
        }
    }
}
