package dev.headrace.replication.simulation;

import dev.headrace.coordinator.transaction.Enrolment;
import dev.headrace.coordinator.transaction.TransactionCoordinator.Grant;
import dev.headrace.protocol.Batches;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestPartition;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData.TxnOffsetCommitRequestTopic;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * One run of a transactional producer. It takes its desk over, reads the group's offset, and carries out the orders from
 * there on, each in a transaction with its offset. It goes on until it is fenced, whoever else has started meanwhile.
 */
final class Teller {
    private static final short OFFSET_FETCH_VERSION = 9;

    /** The group's offset, if there is no error. */
    record Position(Errors error, int offset) {}

    /** What a node does with a request. It gives null for one that is dropped. */
    private interface Request<T> {
        CompletableFuture<T> serve(Branch branch, long connectionId);
    }

    private final World world;
    private final Bank bank;
    private final Desk desk;

    /** Whether it takes a new epoch for each transaction (KIP-890). */
    private final boolean bumps;

    private final int timeoutMs;
    private final Map<Book, Integer> sequences = new HashMap<>();
    private dev.headrace.coordinator.transaction.Producer self;
    private Transfer transfer;
    private int partsLeft;
    private long connectionId;

    /** Rises when the teller loses interest in the answers that it is waiting for. */
    private int step;

    private boolean ended;

    Teller(World world, Bank bank, Desk desk) {
        this.world = world;
        this.bank = bank;
        this.desk = desk;
        this.connectionId = bank.nextConnectionId();
        this.bumps = world.chance(0.5);
        this.timeoutMs = world.spread(bank.isClosing() ? 3_000 : 300, 6_000);
    }

    boolean hasEnded() {
        return ended;
    }

    /** Leaves whatever is open to its time-out, or to the next teller. */
    void end() {
        ended = true;
    }

    void init() {
        var caller = self;
        step++;
        ask(
                bank.transactions(),
                (branch, connection) -> branch.transactions.init(desk.name, timeoutMs, caller),
                Grant::error,
                grant -> {
                    if (grant.error() == Errors.NONE) {
                        become(grant);
                        bank.books().forEach(book -> book.checkNoneOpenBefore(self.id(), self.epoch()));
                        resume();
                    } else {
                        world.reach(Moment.PRODUCER_FENCED);
                        end();
                    }
                });
    }

    private void become(Grant grant) {
        if (!grant.producer().equals(self)) {
            self = grant.producer();
            sequences.clear();
            transfer = null;
        }
    }

    private void resume() {
        readPosition(this::pauseBefore);
    }

    /** Reads the group's stable offset, which must count every order that has been carried out, and no other. */
    void readPosition(Consumer<Integer> then) {
        int least = desk.carriedOut();
        var request = new OffsetFetchRequestGroup()
                .setGroupId(desk.name)
                .setTopics(List.of(new OffsetFetchRequestTopics()
                        .setName(bank.ordersTopic())
                        .setPartitionIndexes(List.of(0))));
        ask(
                bank.offsets(),
                (branch, connection) -> branch.groups
                        .fetchOffsets(request, true, OFFSET_FETCH_VERSION)
                        .thenApply(this::position),
                Position::error,
                position -> {
                    if (position.error() != Errors.NONE || position.offset() < least) {
                        bank.fail("%s has carried out %d orders, but its group says %s", desk.name, least, position);
                    }
                    then.accept(position.offset());
                });
    }

    private Position position(OffsetFetchResponseGroup reply) {
        if (reply.errorCode() != Errors.NONE.code()) {
            return new Position(Errors.forCode(reply.errorCode()), 0);
        }
        OffsetFetchResponsePartitions partition =
                reply.topics().get(0).partitions().get(0);
        world.reachIf(partition.errorCode() == Errors.UNSTABLE_OFFSET_COMMIT.code(), Moment.OFFSET_UNSTABLE);
        return new Position(Errors.forCode(partition.errorCode()), (int) Math.max(0, partition.committedOffset()));
    }

    private void pauseBefore(int order) {
        later(world.spread(1, 1_000), () -> begin(order));
    }

    private void begin(int order) {
        if (transfer != null) {
            transfer.followed = true;
        }
        Transfer begun = bank.newTransfer(desk, order);
        transfer = begun;
        partsLeft = 3;
        world.note("%s begins as %s, %s", begun, self, bumps ? "with an epoch of its own" : "in the older protocol");
        if (world.chance(0.12)) {
            later(world.spread(1, 200), () -> finish(false));
        }
        if (bumps) {
            sendParts();
            return;
        }
        var partitions =
                List.of(begun.order.from().book().ledger.id, begun.order.to().book().ledger.id, bank.offsets().id);
        var enrolment = new Enrolment(desk.name, self.id(), self.epoch(), partitions, true);
        send(
                bank.transactions(),
                (branch, connection) -> begun.commitAsked || isAmbiguous(begun)
                        ? null
                        : branch.transactions
                                .enrol(enrolment, connection)
                                .thenApply(errors -> errors.get(partitions.get(0))),
                this::sendParts);
    }

    /**
     * In the older protocol no broker can tell a late AddPartitionsToTxn or TxnOffsetCommit from one of the next
     * transaction, so those are dropped here.
     */
    private static boolean isAmbiguous(Transfer of) {
        return of.followed;
    }

    private void sendParts() {
        Desk.Order order = transfer.order;
        write(order.from(), order.fromBalance());
        write(order.to(), order.toBalance());
        Transfer sentIn = transfer;
        var request = new TxnOffsetCommitRequestData()
                .setTransactionalId(desk.name)
                .setGroupId(desk.name)
                .setProducerId(self.id())
                .setProducerEpoch(self.epoch())
                .setTopics(List.of(new TxnOffsetCommitRequestTopic()
                        .setName(bank.ordersTopic())
                        .setPartitions(List.of(
                                new TxnOffsetCommitRequestPartition().setCommittedOffset(order.number() + 1L)))));
        send(
                bank.offsets(),
                (branch, connection) -> isAmbiguous(sentIn) ? null : branch.commitOffset(request, bumps),
                this::partDone);
    }

    /** At times a wrong balance goes first, so that a transaction has several batches in one partition. */
    private void write(Desk.Account account, int balance) {
        if (world.chance(0.3)) {
            produce(account, balance + 1, () -> produce(account, balance, this::partDone));
        } else {
            produce(account, balance, this::partDone);
        }
    }

    private void produce(Desk.Account account, int balance, Runnable then) {
        Book book = account.book();
        var entry = new Book.Entry(transfer, self.id(), self.epoch(), account.key(), balance);
        MemoryRecords batch = MemoryRecords.withTransactionalRecords(
                Compression.NONE,
                self.id(),
                self.epoch(),
                sequences.merge(book, 1, Integer::sum) - 1,
                Batches.record(World.START_WALL_CLOCK_MS + world.nowMs(), entry.key(), entry.value()));
        var enrolment = new Enrolment(desk.name, self.id(), self.epoch(), List.of(book.ledger.id), bumps);
        send(book.ledger, (branch, connection) -> branch.produce(book, entry, batch, enrolment), then);
    }

    private void partDone() {
        if (--partsLeft == 0) {
            later(world.chance(0.1) ? world.spread(10, 2_000) : 0, () -> finish(world.chance(0.85)));
        }
    }

    private void finish(boolean commit) {
        step++;
        Transfer ending = transfer;
        var caller = self;
        ending.commitAsked = commit;
        world.note("%s asks to %s", ending, commit ? "commit" : "abort");
        if (!commit) {
            ending.witness(false, "its producer's wish");
        }
        Request<Grant> request =
                (branch, connection) -> branch.transactions.end(desk.name, caller, commit, bumps, connection);
        Runnable askToEnd = () -> ask(bank.transactions(), request, Grant::error, grant -> finished(commit, grant));
        if (bank.isClosing() || !world.chance(0.04)) {
            askToEnd.run();
            return;
        }
        // It stalls before it hears the answer, and is replaced meanwhile.
        bank.callLeader(bank.transactions(), onConnection(request), unheard -> {});
        connectionId = bank.nextConnectionId();
        later(world.spread(1, 100), () -> bank.hire(desk));
        later(world.spread(50, 2_000), askToEnd);
    }

    private void finished(boolean commit, Grant grant) {
        boolean committed = commit && grant.error() == Errors.NONE;
        int next = transfer.order.number() + (committed ? 1 : 0);
        world.note("%s is told %s", transfer, grant);
        transfer.witness(committed, "the answer " + grant.error());
        world.reachIf(committed, bumps ? Moment.COMMIT_WITH_A_NEW_EPOCH : Moment.COMMIT_IN_THE_OLDER_PROTOCOL);
        world.reachIf(commit && !committed, Moment.COMMIT_REFUSED);
        if (grant.error() != Errors.NONE || (!bumps && partsLeft > 0)) {
            // As the Java client does, it gives up an epoch under which a batch may still be on its way.
            later(world.spread(1, 1_000), this::init);
            return;
        }
        become(grant);
        if (world.chance(0.2)) {
            resume();
        } else {
            pauseBefore(next);
        }
    }

    /** Sends a part of the transaction, and aborts if that is refused. */
    private void send(Ledger partition, Request<Errors> request, Runnable then) {
        ask(partition, request, error -> error, error -> {
            if (error == Errors.NONE) {
                then.run();
            } else {
                world.note("%s: %s answers %s", transfer, partition, error);
                finish(false);
            }
        });
    }

    /** Asks the partition's leader, again and again until the answer is definite. */
    private <T> void ask(Ledger partition, Request<T> request, Function<T, Errors> errorOf, Consumer<T> then) {
        int askedIn = step;
        bank.callLeader(partition, onConnection(request), answer -> {
            if (answer == null) {
                connectionId = bank.nextConnectionId();
            }
            if (ended || step != askedIn) {
                return;
            }
            if (answer == null || errorOf.apply(answer).exception() instanceof RetriableException) {
                later(world.between(10, 200), () -> ask(partition, request, errorOf, then));
            } else {
                then.accept(answer);
            }
        });
    }

    /** A repeat stands for a try that was given up, together with its connection. */
    private <T> Function<Branch, CompletableFuture<T>> onConnection(Request<T> request) {
        long sentOn = connectionId;
        var served = new boolean[1];
        return branch -> {
            long connection = served[0] ? bank.nextConnectionId() : sentOn;
            served[0] = true;
            return request.serve(branch, connection);
        };
    }

    private void later(int delayMs, Runnable action) {
        int plannedIn = step;
        world.afterMs(delayMs, () -> {
            if (!ended && step == plannedIn) {
                action.run();
            }
        });
    }
}
