package dev.headrace.replication.simulation;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.coordinator.GroupCoordinator;
import dev.headrace.coordinator.markers.Delivery;
import dev.headrace.coordinator.markers.MarkerReceiver;
import dev.headrace.coordinator.markers.MarkerSink;
import dev.headrace.coordinator.transaction.Enrolment;
import dev.headrace.coordinator.transaction.TransactionCoordinator;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.records.Marker;
import dev.headrace.replication.Acks;
import dev.headrace.replication.Guard;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.Placement;
import dev.headrace.replication.Replicas;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.utils.Utils;

/** What the server adds to a node for transactions: the production coordinators, and the ways between them and the logs. */
final class Branch implements Cluster.Listener, MarkerSink {
    final TransactionCoordinator transactions;
    final GroupCoordinator groups;

    private final World world;
    private final Bank bank;
    private final Run run;
    private final Replicas replicas;
    private final Threads.Lane thread;
    private final Threads.Lane disk;
    private final MarkerReceiver receiver;
    private final Map<PartitionId, PartitionLeader> led = new HashMap<>();

    Branch(World world, Bank bank, Run run, Replicas replicas) {
        this.world = world;
        this.bank = bank;
        this.run = run;
        this.replicas = replicas;
        thread = run.threads.lane(world.spread(100, 3_000));
        disk = run.threads.lane(20_000);
        transactions = new TransactionCoordinator(
                thread, replicas::image, () -> CompletableFuture.completedFuture(bank.nextProducerId()), this::deliver);
        groups = new GroupCoordinator(
                run.threads.lane(world.spread(100, 3_000)),
                new TopicsOnly(replicas::image),
                () -> new UUID(0, 0),
                disk);
        receiver = new MarkerReceiver(thread, this);
        replicas.onLateLeader(this::followLeaders);
    }

    @Override
    public void changed(ClusterImage before, ClusterImage after) {
        followLeaders();
    }

    private void followLeaders() {
        follow(
                bank.transactions(),
                log -> transactions.lead(0, log.leader().epoch(), log),
                () -> transactions.resign(0));
        follow(bank.offsets(), log -> groups.lead(0, log), () -> groups.resign(0));
    }

    private void follow(Ledger ledger, Consumer<LedgerLog> lead, Runnable resign) {
        PartitionLeader leader = replicas.leader(ledger.id);
        if (!Objects.equals(led.put(ledger.id, leader), leader)) {
            if (leader == null) {
                resign.run();
            } else {
                lead.accept(new LedgerLog(ledger, leader, replicas, disk, bank.buffers));
            }
        }
    }

    void close() {
        var unused = CompletableFuture.allOf(transactions.close(), groups.close());
    }

    private CompletableFuture<List<Errors>> deliver(int node, Delivery delivery) {
        world.reach(Moment.MARKERS_SENT);
        world.note("node %d sends to node %d %s", run.node, node, delivery);
        return bank.calls.call(
                run,
                bank.runOf(node),
                branch -> branch.receiver.receive(delivery).thenApply(errors -> {
                    world.reachIf(errors.contains(Errors.TRANSACTION_COORDINATOR_FENCED), Moment.MARKER_OVERTAKEN);
                    return errors;
                }));
    }

    @Override
    public CompletableFuture<?> write(PartitionId partition, int leaderEpoch, Marker marker) {
        PartitionLeader leader = replicas.leader(partition);
        if (leader == null || leader.epoch() != leaderEpoch) {
            throw new Refusal(Errors.NOT_LEADER_OR_FOLLOWER, "Not the leader in that epoch.");
        }
        if (partition.equals(bank.offsets().id)) {
            return groups.endTransaction(0, marker);
        }
        long offset = leader.endOffset();
        CompletableFuture<?> written = leader.appendMarker(marker, thread.wallClockMs());
        if (leader.endOffset() > offset) {
            world.note("%s: node %d puts %s at %d", bank.book(partition).ledger, run.node, marker, offset);
            bank.book(partition).appended(leader, marker, new Placement(offset, offset + 1, 0, false));
        }
        return written;
    }

    @Override
    public void submit() {
        replicas.submit();
    }

    private CompletableFuture<Map<PartitionId, Errors>> enrol(Enrolment enrolment) {
        Run coordinator =
                bank.runOf(replicas.image().partition(bank.transactions().id).leader());
        return bank.calls
                .call(run, coordinator, branch -> branch.transactions.enrol(enrolment))
                .exceptionally(failure -> Map.of(enrolment.partitions().get(0), Errors.COORDINATOR_NOT_AVAILABLE));
    }

    /** TxnOffsetCommit, in the last version of the older protocol or the first of the newer. */
    CompletableFuture<Errors> commitOffset(TxnOffsetCommitRequestData request, boolean bumps) {
        return groups.commitInTransaction(request, (short) (bumps ? 5 : 4), this::enrol)
                .thenApply(reply ->
                        Errors.forCode(reply.topics().get(0).partitions().get(0).errorCode()));
    }

    /** Produce. The enrolment is what the coordinator is asked if the partition does not know the transaction. */
    CompletableFuture<Errors> produce(Book book, Book.Entry entry, MemoryRecords batch, Enrolment enrolment) {
        var answer = new CompletableFuture<Errors>();
        PartitionLeader leader = replicas.leader(book.ledger.id);
        if (leader == null) {
            return CompletableFuture.completedFuture(Errors.NOT_LEADER_OR_FOLLOWER);
        }
        Guard guard = leader.guard();
        Runnable append = () -> {
            try {
                Placement placement =
                        leader.append(bank.buffers.wrap(Utils.toArray(batch.buffer())), Acks.ALL_IN_SYNC, false, guard);
                world.note("%s: node %d puts %s at %s", book.ledger, run.node, entry, placement);
                if (!placement.duplicate()) {
                    book.appended(leader, entry, batch, placement);
                }
                leader.whenCommitted(
                        placement.endOffset(),
                        refusal -> answer.complete(refusal == null ? Errors.NONE : refusal.error()));
            } catch (Refusal refusal) {
                answer.complete(refusal.error());
            }
        };
        if (!leader.needsEnrolment(enrolment.producerId(), enrolment.producerEpoch())) {
            append.run();
            return answer;
        }
        var unused = enrol(enrolment).thenAccept(errors -> {
            Errors error = errors.get(book.ledger.id);
            world.reachIf(error == Errors.TRANSACTION_ABORTABLE, Moment.BATCH_NOT_VERIFIED);
            if (error == Errors.NONE) {
                // The longer this takes, the likelier that the transaction has ended by then.
                world.afterMs(
                        !bank.isClosing() && world.chance(0.1) ? world.spread(10, 500) : 0, () -> run.request(append));
            } else {
                answer.complete(error);
            }
        });
        return answer;
    }
}
