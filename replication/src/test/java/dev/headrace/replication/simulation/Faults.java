package dev.headrace.replication.simulation;

import static dev.headrace.replication.simulation.Moment.DRAIN;
import static dev.headrace.replication.simulation.Moment.DROP_AND_ADD_AGAIN;
import static dev.headrace.replication.simulation.Moment.FAILED_SYNC_OR_WRITE;
import static dev.headrace.replication.simulation.Moment.FLIPPED_BIT;
import static dev.headrace.replication.simulation.Moment.FLIPPED_BIT_IN_THE_LAST_SYNC;
import static dev.headrace.replication.simulation.Moment.FORGETTING_TOO_SOON;
import static dev.headrace.replication.simulation.Moment.ISOLATION;
import static dev.headrace.replication.simulation.Moment.JOIN;
import static dev.headrace.replication.simulation.Moment.KILL;
import static dev.headrace.replication.simulation.Moment.KILL_WITHIN_A_DISK_OPERATION;
import static dev.headrace.replication.simulation.Moment.LINK_RESET;
import static dev.headrace.replication.simulation.Moment.LOST_DISK;
import static dev.headrace.replication.simulation.Moment.METADATA_DELAY;
import static dev.headrace.replication.simulation.Moment.MOVE;
import static dev.headrace.replication.simulation.Moment.ONE_WAY_CUT;
import static dev.headrace.replication.simulation.Moment.ORDERLY_STOP;
import static dev.headrace.replication.simulation.Moment.PAUSE;
import static dev.headrace.replication.simulation.Moment.POWER_LOSS;
import static dev.headrace.replication.simulation.Moment.POWER_LOSS_ON_ALL;
import static dev.headrace.replication.simulation.Moment.REMOVAL;
import static dev.headrace.replication.simulation.Moment.STALLED_SYNC;
import static dev.headrace.replication.simulation.Moment.TWO_WAY_CUT;

import dev.headrace.cluster.ClusterImage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Injects faults, at random times and just after the moments that matter. Each run draws its own mix, because a few
 * kinds that come often reach states that an even mix does not. Every fault ends by itself.
 */
final class Faults {
    static final int LONGEST_MS = 6_000;

    private static final List<Moment> KINDS = List.of(
            KILL,
            KILL_WITHIN_A_DISK_OPERATION,
            ORDERLY_STOP,
            POWER_LOSS,
            POWER_LOSS_ON_ALL,
            PAUSE,
            STALLED_SYNC,
            FAILED_SYNC_OR_WRITE,
            FLIPPED_BIT,
            FLIPPED_BIT_IN_THE_LAST_SYNC,
            ONE_WAY_CUT,
            TWO_WAY_CUT,
            ISOLATION,
            LINK_RESET,
            METADATA_DELAY);

    private static final List<Moment> RESHAPING =
            List.of(MOVE, MOVE, MOVE, DROP_AND_ADD_AGAIN, JOIN, JOIN, REMOVAL, DRAIN, LOST_DISK, FORGETTING_TOO_SOON);

    private final Site site;
    private final World world;
    private final Clients clients;
    private final Operator operator;
    private final List<Moment> mix = new ArrayList<>();
    private final int meanGapMs;
    private final double aimChance;
    private int aimsLeft = 12;
    private final boolean mayResize;
    private final Set<Integer> askedToLeave = new HashSet<>();
    private boolean mayLoseNode = true;
    private boolean mayFlip;
    private boolean stopped;

    Faults(Site site, Clients clients, Operator operator) {
        this.operator = operator;
        this.site = site;
        this.world = site.world();
        this.clients = clients;
        this.meanGapMs = world.spread(500, 2_500);
        this.aimChance = world.pick(List.of(0.0, 0.05, 0.15, 0.4));
        for (int count = world.between(2, 10); count > 0; count--) {
            mix.add(world.pick(KINDS));
        }
        boolean alone = site.machines().size() == 1;
        if (alone) {
            mix.addAll(List.of(JOIN, JOIN, JOIN));
        }
        boolean reshapes = alone || world.chance(0.5);
        for (int count = reshapes ? world.between(2, 10) : 0; count > 0; count--) {
            mix.add(world.pick(RESHAPING));
        }
        this.mayResize = reshapes && world.chance(0.7);
        // One bit or one node in a run, and a bit only where a second copy is promised.
        this.mayFlip = !mayResize
                && site.ledgers().stream().allMatch(ledger -> ledger.state().minInSync() > 1);
    }

    void start() {
        site.metadata().setFaulty(true);
        world.onMoment(this::aim);
        next();
    }

    void stop() {
        stopped = true;
        site.metadata().setFaulty(false);
        site.machines().forEach(Machine::disarm);
    }

    private void next() {
        world.afterMs(world.between(1, 2 * meanGapMs), () -> {
            if (!stopped) {
                strike();
                next();
            }
        });
    }

    private void aim(Moment moment) {
        if ((moment == Moment.LEADER_CHANGE || moment == Moment.REPLICA_JOINED) && world.chance(0.3)) {
            world.afterUs(0, () -> clients.addNewcomer(world.pick(site.ledgers())));
        }
        if (moment.attractsFaults && !stopped && aimsLeft > 0 && world.chance(aimChance)) {
            aimsLeft--;
            world.reach(Moment.AIMED_FAULT);
            world.afterUs(world.spread(10, 100_000), this::strike);
        }
    }

    /** Often with records on their way. */
    private void strike() {
        if (world.chance(0.5)) {
            clients.burst();
            world.afterUs(world.spread(100, 50_000), this::inject);
        } else {
            inject();
        }
    }

    private Machine victim() {
        int node = switch (world.random.nextInt(5)) {
            case 0, 1 -> world.pick(site.ledgers()).state().leader();
            case 2 -> site.metadata().leaderId();
            default -> -1;
        };
        return node < 0 || site.machine(node).isGone() ? world.pick(site.present()) : site.machine(node);
    }

    private int duration() {
        return world.chance(0.5) ? world.spread(10, LONGEST_MS) : world.between(1_000, LONGEST_MS);
    }

    private void inject() {
        Moment kind = world.pick(mix);
        Machine victim = victim();
        int durationMs = duration();
        boolean losesNode = kind == LOST_DISK || kind == FORGETTING_TOO_SOON;
        if (stopped
                || (losesNode && !(mayLoseNode && hasSurvivors(victim)))
                || (kind == REMOVAL && wouldLeaveOnlyALostNode(victim))
                || (kind == DROP_AND_ADD_AGAIN && !mayResize)
                || (kind == FLIPPED_BIT && !(mayFlip && victim.flipBit()))
                || (kind == FLIPPED_BIT_IN_THE_LAST_SYNC && !(mayFlip && victim.serving() != null))) {
            return;
        }
        world.note("FAULT %s on node %d for %d ms", kind.label(), victim.node, durationMs);
        world.reach(kind);
        mayLoseNode &= !losesNode && kind != FLIPPED_BIT && kind != FLIPPED_BIT_IN_THE_LAST_SYNC;
        mayFlip &= !losesNode;
        switch (kind) {
            case KILL -> victim.kill(durationMs);
            case KILL_WITHIN_A_DISK_OPERATION -> victim.killWithinDiskOperation(durationMs);
            case ORDERLY_STOP -> victim.stopInOrder(durationMs);
            case POWER_LOSS -> victim.losePower(durationMs);
            case POWER_LOSS_ON_ALL -> site.present().forEach(each -> each.losePower(world.spread(10, LONGEST_MS)));
            case FAILED_SYNC_OR_WRITE -> victim.failNextSyncOrWrite();
            case FLIPPED_BIT -> flipped(victim);
            case FLIPPED_BIT_IN_THE_LAST_SYNC -> loseLastSync(victim, durationMs);
            case PAUSE, STALLED_SYNC -> slowDown(kind, victim.run(), durationMs);
            case METADATA_DELAY -> delayMetadata(victim.node, durationMs);
            case LINK_RESET -> site.network().resetALinkOf(victim.node);
            case MOVE -> operator.move(mayResize);
            case DROP_AND_ADD_AGAIN -> operator.dropAndAddAgain();
            case JOIN -> operator.addNode();
            case REMOVAL -> {
                askedToLeave.add(victim.node);
                operator.remove(victim.node);
            }
            case DRAIN -> operator.drain(victim.node, durationMs);
            case LOST_DISK -> operator.loseDisk(victim);
            case FORGETTING_TOO_SOON -> operator.forgetTooSoon(victim.node, world.between(2_500, LONGEST_MS));
            default -> cut(kind, victim.node, durationMs);
        }
    }

    /** The log that stands in for Ratis would let the last running node leave, which a real group cannot. */
    private boolean wouldLeaveOnlyALostNode(Machine victim) {
        return site.machines().stream()
                        .anyMatch(
                                each -> each.isGone() && site.metadata().image().node(each.node) != null)
                && site.present().stream().allMatch(each -> each.equals(victim) || askedToLeave.contains(each.node));
    }

    /** Whether a majority of the metadata's group would be left. */
    private boolean hasSurvivors(Machine victim) {
        ClusterImage image = site.metadata().image();
        return site.present().stream()
                        .filter(each -> each.node != victim.node
                                && image.node(each.node).incarnation() > 0)
                        .filter(each -> !image.standing(each.node).leaving())
                        .count()
                >= 2;
    }

    private void flipped(Machine victim) {
        mayFlip = false;
        if (world.chance(0.4)) {
            victim.losePower(duration());
        }
    }

    private void loseLastSync(Machine victim, int durationMs) {
        mayFlip = false;
        if (world.chance(0.4)) {
            loseLastSyncAndReturnFirst(victim);
            return;
        }
        victim.flipBitInLastSync();
        for (Machine machine : world.chance(0.5) ? site.present() : List.of(victim)) {
            machine.losePower(world.between(1, durationMs));
        }
    }

    /** A minority falls behind. After a power loss they and the victim have a quorum, but none of the good copies. */
    private void loseLastSyncAndReturnFirst(Machine victim) {
        List<Machine> behind = site.present().stream()
                .filter(each -> each.node != victim.node)
                .limit(site.present().size() / 2)
                .toList();
        behind.forEach(machine -> machine.kill(1_500));
        world.afterMs(1_200, clients::burst);
        world.afterMs(1_200 + world.spread(5, 200), () -> {
            if (!stopped && victim.serving() != null) {
                victim.flipBitInLastSync();
                for (Machine machine : site.present()) {
                    machine.losePower(machine.equals(victim) || behind.contains(machine) ? 100 : LONGEST_MS);
                }
            }
        });
    }

    private void slowDown(Moment kind, Run run, int durationMs) {
        if (run == null) {
            return;
        }
        if (kind == STALLED_SYNC) {
            run.stallDisk(durationMs);
        } else if (world.chance(0.25)) {
            run.stallReplication(durationMs);
        } else {
            run.threads.pause(durationMs);
        }
    }

    private void delayMetadata(int node, int durationMs) {
        switch (world.random.nextInt(3)) {
            case 0 -> site.metadata().holdCommits(durationMs);
            case 1 -> site.metadata().holdApplying(node, durationMs);
            default -> site.metadata().elect();
        }
    }

    private void cut(Moment kind, int node, int durationMs) {
        List<Machine> others =
                site.present().stream().filter(each -> each.node != node).toList();
        boolean outbound = kind != ONE_WAY_CUT || world.chance(0.5);
        boolean inbound = kind != ONE_WAY_CUT || !outbound;
        boolean all = kind == ISOLATION || (kind == ONE_WAY_CUT && world.chance(0.3));
        for (Machine other : all || others.isEmpty() ? others : List.of(world.pick(others))) {
            world.note("cut between %d and %d: out %b, in %b", node, other.node, outbound, inbound);
            if (outbound) {
                site.network().cut(node, other.node, durationMs);
            }
            if (inbound) {
                site.network().cut(other.node, node, durationMs);
            }
        }
    }
}
