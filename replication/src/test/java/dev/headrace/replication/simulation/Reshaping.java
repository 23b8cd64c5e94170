package dev.headrace.replication.simulation;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.command.ChangeInSync;
import dev.headrace.cluster.command.ForgetNodes;
import dev.headrace.cluster.command.LostNodes;
import dev.headrace.cluster.command.MoveReplicas;
import java.util.List;
import java.util.Set;

/** Follows the committed changes of nodes and replica sets: sets up and takes down machines, and checks each move. */
final class Reshaping {
    private final Site site;
    private final World world;

    Reshaping(Site site) {
        this.site = site;
        this.world = site.world();
    }

    /** Before the ledgers see the change. */
    void followNodes(Command<?> command, ClusterImage before, ClusterImage after) {
        for (ClusterNode node : after.nodes()) {
            if (before.node(node.id()) == null) {
                var machine = new Machine(node, site);
                site.machines().add(machine);
                machine.startAfter(world.spread(1, 1_000));
            }
            world.reachIf(
                    after.standing(node.id()).healing()
                            && !before.standing(node.id()).healing(),
                    Moment.HEALING);
        }
        for (Departure departure : after.departures()) {
            if (before.departure(departure.nodeId()) == null) {
                depart(departure, command instanceof ForgetNodes forget && forget.acceptDataLoss(), after);
            }
        }
    }

    private void depart(Departure departure, boolean lossAccepted, ClusterImage after) {
        int node = departure.nodeId();
        site.machine(node).depart();
        world.reach(
                switch (departure.reason()) {
                    case REMOVED -> Moment.NODE_REMOVED;
                    case REPLACED -> Moment.NODE_REPLACED;
                    default -> Moment.NODE_FORGOTTEN;
                });
        for (Ledger ledger : site.ledgers()) {
            if (ledger.state().replicas().contains(node)) {
                ledger.copies.forgotten(node);
            }
            if (lossAccepted && new LostNodes(Set.of(node)).holdLastGoodCopy(ledger.state())) {
                world.reach(Moment.LOSS_ACCEPTED);
                ledger.acceptLoss(after.partition(ledger.id).replicas());
            }
        }
    }

    void checkMove(Ledger ledger, Command<?> command, PartitionState was, PartitionState is) {
        count(command, was, is);
        List<Integer> dropped = was.replicas().stream()
                .filter(node -> !is.replicas().contains(node))
                .toList();
        if (dropped.isEmpty() || command instanceof ForgetNodes) {
            return;
        }
        if (is.candidates().isEmpty() && is.lastMembers().isEmpty()) {
            ledger.fail("a move has left no good copy: %s", is);
        }
        if (is.assignment().isMoving()) {
            return;
        }
        if (!is.inSync()
                .containsAll(was.assignment().adding().stream()
                        .filter(is.replicas()::contains)
                        .toList())) {
            ledger.fail("a move has ended before its copies: %s", is);
        }
        // In the other commands a replica may leave the set for reasons of its own.
        if (command instanceof MoveReplicas) {
            long had = was.establishedReplicas().stream()
                    .filter(was.inSync()::contains)
                    .count();
            if (is.inSync().size() < Math.min(had, is.replicas().size())) {
                ledger.fail("a move has cost a replica that was in sync: %s", is);
            }
        }
        boolean costsAGoodCopy = dropped.stream().anyMatch(was::isCandidate);
        if (costsAGoodCopy && is.inSync().size() < is.minInSync()) {
            ledger.fail("a move has ended below the minimum: %s", is);
        }
    }

    private void count(Command<?> command, PartitionState was, PartitionState is) {
        boolean wasMoving = was.assignment().isMoving();
        boolean retargeted =
                command instanceof MoveReplicas && !was.intendedReplicas().equals(is.intendedReplicas());
        boolean cancelled = is.intendedReplicas().equals(was.establishedReplicas());
        world.reachIf(!wasMoving && is.assignment().isMoving(), Moment.MOVE_STARTED);
        world.reachIf(wasMoving && retargeted, cancelled ? Moment.MOVE_CANCELLED : Moment.MOVE_REPLACED);
        world.reachIf(wasMoving && !is.assignment().isMoving(), Moment.MOVE_ENDED);
        world.reachIf(command instanceof ChangeInSync && is.leader() != was.leader(), Moment.LEADER_MOVED_AWAY);
    }
}
