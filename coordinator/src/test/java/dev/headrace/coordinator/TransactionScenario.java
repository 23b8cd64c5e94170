package dev.headrace.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.coordinator.markers.Delivery;
import dev.headrace.coordinator.markers.MarkerReceiver;
import dev.headrace.coordinator.markers.MarkerSink;
import dev.headrace.coordinator.transaction.Enrolment;
import dev.headrace.coordinator.transaction.Producer;
import dev.headrace.coordinator.transaction.TransactionCoordinator;
import dev.headrace.coordinator.transaction.TransactionCoordinator.Grant;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.records.Marker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DescribeTransactionsResponseData.TransactionState;
import org.apache.kafka.common.protocol.Errors;

/** A transaction coordinator on a fake clock, and two nodes whose partitions note the markers that they are given. */
final class TransactionScenario {
    static final String ID = "payments";
    static final int TIMEOUT_MS = 60_000;
    static final Uuid ORDERS = new Uuid(7, 7);
    /** Node 1 leads the first and node 2 the second, until they are moved. */
    static final PartitionId A = new PartitionId(ORDERS, 0);

    static final PartitionId B = new PartitionId(ORDERS, 1);

    /** A delivery that is on the network. */
    record Flight(int nodeId, Delivery delivery, CompletableFuture<List<Errors>> answer) {
        void timeOut() {
            answer.completeExceptionally(new IOException("no answer"));
        }
    }

    final FakeScheduler clock = new FakeScheduler();
    final EpochLog log = new EpochLog();
    final List<Flight> flights = new ArrayList<>();
    /** They take markers, and never say that they have. */
    final Set<PartitionId> stalled = new HashSet<>();

    private final Map<PartitionId, List<Marker>> markers = new HashMap<>();
    private final Map<Integer, MarkerReceiver> receivers = new HashMap<>();
    ClusterImage image = ClusterImage.unpopulated("cluster", "test", 1)
            .withTopic(topic(new Uuid(5, 5), Topic.TRANSACTIONS, 1))
            .withTopic(topic(ORDERS, "orders", 1, 2));
    TransactionCoordinator coordinator;
    long connectionId;
    boolean networkHolds;
    boolean producerIdsFail;
    int coordinatorEpoch;
    int deliveries;
    /** Sees each marker that a leader is given, and may throw a refusal. */
    BiConsumer<PartitionId, Marker> onMarker = (partition, marker) -> {};

    private long nextProducerId = 100;

    TransactionScenario() {
        moveCoordinator(0);
    }

    static Topic topic(Uuid id, String name, Integer... leaders) {
        List<PartitionState> partitions = List.of(leaders).stream()
                .map(leader -> PartitionState.initial(List.of(leader, 3 - leader), 1))
                .toList();
        return new Topic(id, name, false, true, false, Map.of(), partitions);
    }

    /** Returns the deposed one, which is not told. */
    TransactionCoordinator moveCoordinator(int survivingWrites) {
        TransactionCoordinator deposed = coordinator;
        coordinator = new TransactionCoordinator(
                clock,
                () -> image,
                () -> producerIdsFail
                        ? CompletableFuture.failedFuture(new Refusal(Errors.REQUEST_TIMED_OUT, "no quorum"))
                        : completedFuture(nextProducerId++),
                this::send);
        coordinator.lead(0, ++coordinatorEpoch, log.elect(survivingWrites));
        clock.runDue();
        return deposed;
    }

    /** The leader remembers nothing of earlier deliveries, as after a restart. */
    void restart(int nodeId) {
        receivers.remove(nodeId);
        for (PartitionId partition : List.of(A, B)) {
            if (image.partition(partition).leader() == nodeId) {
                lead(partition, nodeId);
            }
        }
    }

    void lead(PartitionId partition, int nodeId) {
        Topic topic = image.topic(partition.topicId());
        var states = new ArrayList<>(topic.partitions());
        states.set(partition.index(), states.get(partition.index()).ledBy(nodeId));
        image = image.withTopic(topic.withPartitions(states));
    }

    void set(String name, int value) {
        image = image.withSettings(Map.of(name, Integer.toString(value)));
        coordinator.settingsChanged();
        clock.runDue();
    }

    private CompletableFuture<List<Errors>> send(int nodeId, Delivery delivery) {
        deliveries++;
        var flight = new Flight(nodeId, delivery, new CompletableFuture<>());
        if (networkHolds) {
            flights.add(flight);
        } else {
            arrive(flight);
        }
        return flight.answer();
    }

    void arrive(Flight flight) {
        var unused = receivers
                .computeIfAbsent(flight.nodeId(), nodeId -> new MarkerReceiver(clock, sinkOf(nodeId)))
                .receive(flight.delivery())
                .thenAccept(flight.answer()::complete);
    }

    void releaseNetwork() {
        networkHolds = false;
        flights.forEach(this::arrive);
        flights.clear();
        clock.runDue();
    }

    private MarkerSink sinkOf(int nodeId) {
        return new MarkerSink() {
            @Override
            public CompletableFuture<?> write(PartitionId partition, int leaderEpoch, Marker marker) {
                PartitionState state = image.partition(partition);
                if (state == null || state.leader() != nodeId || state.leaderEpoch() != leaderEpoch) {
                    throw new Refusal(Errors.NOT_LEADER_OR_FOLLOWER, "not here");
                }
                onMarker.accept(partition, marker);
                markers.computeIfAbsent(partition, first -> new ArrayList<>()).add(marker);
                return stalled.contains(partition) ? new CompletableFuture<>() : completedFuture(null);
            }

            @Override
            public void submit() {}
        };
    }

    List<Marker> markersIn(PartitionId partition) {
        return Collections.unmodifiableList(markers.getOrDefault(partition, List.of()));
    }

    <T> T now(CompletableFuture<T> answer) {
        clock.runDue();
        assertThat(answer).isDone();
        return answer.join();
    }

    Producer init() {
        return granted(coordinator.init(ID, TIMEOUT_MS, null));
    }

    Producer granted(CompletableFuture<Grant> answer) {
        Grant grant = now(answer);
        assertThat(grant.error()).isEqualTo(Errors.NONE);
        return grant.producer();
    }

    /** A new producer with a transaction open on the partitions. */
    Producer begin(PartitionId... partitions) {
        Producer producer = init();
        assertThat(now(add(producer, partitions))).isEqualTo(Errors.NONE);
        return producer;
    }

    CompletableFuture<Errors> add(Producer producer, PartitionId... partitions) {
        return coordinator
                .enrol(new Enrolment(ID, producer.id(), producer.epoch(), List.of(partitions), true), connectionId)
                .thenApply(errors -> errors.get(partitions[0]));
    }

    Errors verify(Producer producer, PartitionId partition) {
        return now(coordinator.enrol(new Enrolment(ID, producer.id(), producer.epoch(), List.of(partition), false)))
                .get(partition);
    }

    CompletableFuture<Grant> commit(Producer producer, boolean bumps) {
        return coordinator.end(ID, producer, true, bumps, connectionId);
    }

    CompletableFuture<Grant> abort(Producer producer, boolean bumps) {
        return coordinator.end(ID, producer, false, bumps, connectionId);
    }

    TransactionState describe() {
        return now(coordinator.describe(ID));
    }

    String state() {
        return describe().transactionState();
    }
}
