package dev.headrace.replication.simulation;

import dev.headrace.protocol.Refusal;
import dev.headrace.replication.Acks;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.Placement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.kafka.common.protocol.Errors;

/**
 * An idempotent producer with {@code acks=all} that pipelines and retries as the Java client does, and never gives up.
 * It also plays the server's side of its connection.
 */
final class Producer {
    private static final int MAX_IN_FLIGHT = 5;

    /** How far it runs ahead of a batch that hangs on an earlier connection. */
    private static final int MAX_PENDING = 25;

    private static final class Pending {
        final Sent sent;
        final byte[] bytes;
        Connection inFlightOn;
        boolean tried;
        boolean done;
        int storedByEpoch = Integer.MAX_VALUE;

        Pending(Sent sent) {
            this.sent = sent;
            this.bytes = sent.encode();
        }
    }

    private final World world;
    private final Clients clients;
    private final Ledger ledger;
    private final int timeoutMs;
    private final List<Pending> pending = new ArrayList<>();
    private final List<Pending> acknowledged = new ArrayList<>();
    private long id;
    private int nextSequence;
    private int lossEpochAtStart;
    private long backOffUntilMs;
    private Connection connection;

    Producer(World world, Clients clients, Ledger ledger) {
        this.world = world;
        this.clients = clients;
        this.ledger = ledger;
        this.timeoutMs = world.spread(200, 4_000);
        startAfresh();
    }

    private void startAfresh() {
        id = clients.nextProducerId();
        nextSequence = 0;
        lossEpochAtStart = ledger.lossEpoch();
        acknowledged.clear();
        pending.clear();
        connection = null;
    }

    boolean isIdle() {
        return pending.isEmpty();
    }

    void produce(int batches) {
        if (isIdle() && world.chance(0.1)) {
            startAfresh();
        }
        if (!acknowledged.isEmpty() && world.chance(0.1)) {
            repeatLongAfter(world.pick(acknowledged));
        }
        add(batches);
    }

    /** A refresh of the metadata may lead away from batches that are still in flight. */
    private void refreshMetadata() {
        Run run = connection == null || acknowledged.isEmpty() ? null : clients.findLeader(ledger);
        if (run != null && !run.equals(connection.run)) {
            connection = new Connection(run);
            add(1);
        }
    }

    /** As a request does that was held up on a connection which its client has long given up. */
    private void repeatLongAfter(Pending batch) {
        Run run = clients.findLeader(ledger);
        if (run != null && ledger.lossEpoch() < 0) {
            run.request(() -> new Connection(run).serve(batch, unheard -> {}));
        }
    }

    private boolean hangsElsewhere(Pending batch) {
        return batch.inFlightOn != null && !batch.inFlightOn.equals(connection);
    }

    private boolean hasRoom() {
        if (acknowledged.isEmpty()) {
            return pending.size() < MAX_IN_FLIGHT;
        }
        long open = pending.stream()
                .filter(batch -> !batch.done && !hangsElsewhere(batch))
                .count();
        return open < MAX_IN_FLIGHT && pending.size() < MAX_PENDING;
    }

    private void add(int batches) {
        for (int i = 0; i < batches && hasRoom(); i++) {
            Sent sent = clients.newBatch(ledger, id, nextSequence);
            nextSequence += sent.records().size();
            pending.add(new Pending(sent));
        }
        send();
    }

    private void send() {
        if (pending.isEmpty() || world.nowMs() < backOffUntilMs) {
            return;
        }
        // No broker can order a producer's very first batches across two connections.
        boolean mayMove = !acknowledged.isEmpty() || pending.stream().allMatch(batch -> batch.inFlightOn == null);
        if (connection == null || (connection.suspect && mayMove)) {
            Run run = clients.findLeader(ledger);
            if (run == null || !mayMove) {
                backOff();
                return;
            }
            boolean same = connection != null && connection.run.equals(run) && !connection.closed;
            connection = same ? connection : new Connection(run);
            connection.suspect = false;
        }
        for (Pending batch : pending) {
            if (batch.inFlightOn == null && !batch.done) {
                if (batch.tried && !batch.equals(pending.get(0))) {
                    return;
                }
                connection.send(batch);
            }
        }
    }

    private void backOff() {
        if (world.nowMs() >= backOffUntilMs) {
            int delayMs = world.between(20, 250);
            backOffUntilMs = world.nowMs() + delayMs;
            world.afterMs(delayMs, this::send);
        }
    }

    private void answered(Pending batch, Errors error, boolean wasNext) {
        batch.inFlightOn = null;
        if (error == Errors.NONE) {
            world.reach(Moment.BATCH_ACKNOWLEDGED);
            batch.done = true;
            acknowledged.add(batch);
            while (!pending.isEmpty() && pending.get(0).done) {
                pending.remove(0);
            }
            add(!pending.isEmpty() && hangsElsewhere(pending.get(0)) ? MAX_IN_FLIGHT : 0);
        } else if (error != Errors.OUT_OF_ORDER_SEQUENCE_NUMBER || !wasNext) {
            backOff();
        } else if (ledger.lossEpoch() != lossEpochAtStart) {
            startAfresh();
        } else {
            // A leader that was deposed long ago may say so too, which the Java client survives with a new epoch.
            backOff();
        }
    }

    /** An acknowledged batch proves that those before it are stored too. */
    private void noteStored(Pending batch, int epoch) {
        batch.storedByEpoch = Math.min(batch.storedByEpoch, epoch);
        for (Pending earlier : pending.subList(0, Math.max(0, pending.indexOf(batch)))) {
            earlier.storedByEpoch = Math.min(earlier.storedByEpoch, epoch);
        }
    }

    private final class Connection {
        final Run run;
        boolean suspect;
        boolean closed;
        boolean silent;

        private final Queue<Runnable> requests = new ArrayDeque<>();

        /** The server's note of the first batch that it refused and has not seen again. */
        private int firstRefused = Integer.MAX_VALUE;

        Connection(Run run) {
            this.run = run;
        }

        void send(Pending batch) {
            boolean wasNext = batch.equals(pending.get(0));
            batch.inFlightOn = this;
            batch.tried = true;
            var answered = new boolean[1];
            requests.add(() -> serve(
                    batch,
                    error -> world.afterUs(clients.delayUs(), () -> {
                        // What deposed a leader may cut it off from its clients too.
                        silent |= error == Errors.NOT_LEADER_OR_FOLLOWER && world.chance(0.3);
                        if (!closed && !silent && !run.hasEnded() && pending.contains(batch)) {
                            answered[0] = true;
                            suspect |= error != Errors.NONE;
                            answered(batch, error, wasNext);
                        }
                    })));
            world.afterUs(clients.delayUs(), () -> run.request(requests.remove()));
            world.afterMs(world.between(timeoutMs / 2, timeoutMs), () -> {
                if (!answered[0] && !closed) {
                    refreshMetadata();
                }
            });
            world.afterMs(timeoutMs, () -> {
                if (!answered[0]) {
                    close();
                }
            });
        }

        /** What is already on its way may still be served. */
        private void close() {
            closed = true;
            suspect = true;
            pending.stream().filter(batch -> equals(batch.inFlightOn)).forEach(batch -> batch.inFlightOn = null);
            if (equals(connection)) {
                connection = null;
            }
            backOff();
        }

        private void serve(Pending batch, Consumer<Errors> reply) {
            Sent sent = batch.sent;
            PartitionLeader leader = run.leader(ledger.id);
            boolean overtakes = sent.sequence() > firstRefused;
            try {
                if (leader == null) {
                    throw new Refusal(Errors.NOT_LEADER_OR_FOLLOWER, "Not the leader.");
                }
                Placement placement = leader.append(clients.wrap(batch.bytes), Acks.ALL_IN_SYNC, overtakes);
                firstRefused = Integer.MAX_VALUE;
                clients.placed(run, leader, ledger, sent, placement);
                if (!batch.done
                        && pending.indexOf(batch) == 0
                        && pending.stream().filter(later -> later.done).count() > MAX_IN_FLIGHT) {
                    world.reach(Moment.LATE_RETRY_RECOGNISED);
                }
                leader.whenCommitted(placement.endOffset(), refusal -> {
                    if (refusal == null && !run.hasEnded()) {
                        ledger.observe(run.node, leader);
                        ledger.checkAcknowledged(sent, placement, leader.epoch());
                        noteStored(batch, leader.epoch());
                    } else if (refusal != null) {
                        firstRefused = Math.min(firstRefused, sent.sequence());
                    }
                    reply.accept(refusal == null ? Errors.NONE : refusal.error());
                });
            } catch (Refusal refusal) {
                if (refusal.error() != Errors.OUT_OF_ORDER_SEQUENCE_NUMBER) {
                    firstRefused = Math.min(firstRefused, sent.sequence());
                } else if (overtakes) {
                    world.reach(Moment.OVERTAKING_REFUSED);
                }
                if (refusal.error() == Errors.OUT_OF_ORDER_SEQUENCE_NUMBER
                        && leader.epoch() >= batch.storedByEpoch
                        && ledger.lossEpoch() < 0) {
                    // The Java client would give the batch up, or send it again in a new epoch.
                    ledger.fail("epoch %d refuses the retry of the stored %s", leader.epoch(), sent);
                }
                world.note("%s: node %d refuses %s: %s", ledger, run.node, sent, refusal.getMessage());
                reply.accept(refusal.error());
            }
        }
    }
}
