package dev.headrace.replication.simulation;

import dev.headrace.protocol.Refusal;
import dev.headrace.replication.Acks;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.replication.Placement;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** The load: producers, consumers and an operator who deletes records. They reach every node, also across a cut. */
final class Clients {
    private final World world;
    private final Network network;
    private final Buffers buffers;
    private final List<Machine> machines;
    private final List<Producer> producers = new ArrayList<>();
    private final List<Producer> newcomers = new ArrayList<>();
    private long nextProducerId;
    private long nextValue;
    private boolean stopped;

    Clients(World world, Network network, Buffers buffers, List<Machine> machines) {
        this.world = world;
        this.network = network;
        this.buffers = buffers;
        this.machines = machines;
    }

    void start(Ledger ledger) {
        for (int count = world.between(1, 2); count > 0; count--) {
            var producer = new Producer(world, this, ledger);
            producers.add(producer);
            every(world.spread(300, 4_000), () -> producer.produce(world.spread(1, 5)));
        }
        if (world.chance(0.5)) {
            every(
                    world.spread(300, 2_000),
                    () -> atLeader(ledger, (run, leader) -> fireAndForget(run, leader, ledger)));
        }
        every(1_000, () -> atLeader(ledger, (run, leader) -> Reading.consume(world, run, leader, ledger)));
        if (!ledger.kind.compacts() && world.chance(0.5)) {
            every(3_000, () -> atLeader(ledger, (run, leader) -> deleteRecords(run, leader, ledger)));
        }
    }

    /** A producer whose first batches arrive while the partition's leader may be just getting ready. */
    void addNewcomer(Ledger ledger) {
        if (!stopped && TopicKind.ORDINARY.contains(ledger.kind)) {
            var producer = new Producer(world, this, ledger);
            newcomers.add(producer);
            producer.produce(1);
            world.afterUs(world.spread(100, 10_000), () -> producer.produce(2));
        }
    }

    /** Has records on their way at a moment that matters. */
    void burst() {
        if (!stopped) {
            producers.forEach(producer -> producer.produce(world.between(0, 2)));
        }
    }

    /** Starts nothing new. What has been produced is still retried. */
    void stop() {
        stopped = true;
    }

    void produceOnceMore() {
        producers.forEach(producer -> producer.produce(1));
    }

    boolean areIdle() {
        return producers.stream().allMatch(Producer::isIdle)
                && newcomers.stream().allMatch(Producer::isIdle);
    }

    void every(int meanMs, Runnable action) {
        world.afterMs(world.between(1, 2 * meanMs), () -> {
            if (!stopped) {
                action.run();
                every(meanMs, action);
            }
        });
    }

    /** Asks any node, whose metadata may be stale or ahead of the leader's. Null if that leads nowhere. */
    Run findLeader(Ledger ledger) {
        Run asked = world.pick(machines).serving();
        int leader = asked == null || world.chance(0.3)
                ? ledger.state().leader()
                : asked.image().partition(ledger.id).leader();
        return leader < 0 ? null : machines.get(leader - 1).serving();
    }

    private void atLeader(Ledger ledger, BiConsumer<Run, PartitionLeader> request) {
        Run run = findLeader(ledger);
        if (run != null) {
            run.request(() -> {
                PartitionLeader leader = run.leader(ledger.id);
                try {
                    if (leader != null) {
                        leader.checkServing();
                        request.accept(run, leader);
                    }
                } catch (Refusal refusal) {
                    world.note("%s: node %d refuses: %s", ledger, run.node, refusal.getMessage());
                }
            });
        }
    }

    /** With {@code acks=1} a leader takes records that may never be acknowledged, so logs diverge more often. */
    private void fireAndForget(Run run, PartitionLeader leader, Ledger ledger) {
        Sent sent = newBatch(ledger, -1, -1);
        placed(run, leader, ledger, sent, leader.append(wrap(sent.encode()), Acks.LEADER, false));
    }

    private void deleteRecords(Run run, PartitionLeader leader, Ledger ledger) {
        long offset = Math.max(0, leader.highWatermark() - world.spread(1, 20) + 1);
        ledger.deletionAsked(offset);
        world.note("%s: node %d is asked to delete below %d", ledger, run.node, offset);
        var unused = leader.deleteBefore(offset).thenRun(() -> {
            if (!run.hasEnded()) {
                world.note("%s: node %d has deleted below %d", ledger, run.node, offset);
                ledger.deleted(leader.epoch(), offset);
                world.reach(Moment.RECORDS_DELETED);
            }
        });
    }

    void placed(Run run, PartitionLeader leader, Ledger ledger, Sent sent, Placement placement) {
        world.note("%s: node %d in epoch %d puts %s at %s", ledger, run.node, leader.epoch(), sent, placement);
        if (placement.duplicate()) {
            world.reach(placement.isExact() ? Moment.RETRY_RECOGNISED : Moment.RETRY_WITHOUT_AN_OFFSET);
        } else {
            ledger.appended(leader, sent, placement);
        }
    }

    Sent newBatch(Ledger ledger, long producerId, int sequence) {
        List<Sent.Pair> records = new ArrayList<>();
        for (int count = world.spread(1, 4); count > 0; count--) {
            boolean tombstone = ledger.kind.compacts() && world.chance(0.3);
            // Keys fall out of use, so that some stay deleted.
            String key = "k" + (world.nowMs() / 2_000 + world.between(0, 3));
            records.add(new Sent.Pair(key, tombstone ? null : "v" + nextValue++));
        }
        return new Sent(producerId, sequence, records, World.START_WALL_CLOCK_MS + world.nowMs());
    }

    long nextProducerId() {
        return nextProducerId++;
    }

    long delayUs() {
        return network.delayUs();
    }

    ByteBuf wrap(byte[] bytes) {
        return buffers.wrap(bytes.clone());
    }
}
