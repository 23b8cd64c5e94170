package dev.headrace.replication.simulation;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.command.AdmitNode;
import dev.headrace.cluster.command.CancelRemoval;
import dev.headrace.cluster.command.DrainNode;
import dev.headrace.cluster.command.ForgetNodes;
import dev.headrace.cluster.command.MoveReplicas;
import dev.headrace.cluster.command.MoveReplicas.Move;
import dev.headrace.cluster.command.RemoveNodes;
import dev.headrace.cluster.command.ResumeNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.kafka.common.Uuid;

/**
 * Reshapes the cluster with the production commands, through any node, and never reads a reply. It moves replicas only
 * at whim: whatever a node's coming or going calls for is left to the controller.
 */
final class Operator {
    static final int ELASTIC_REPLICAS = 3;

    private static final int MAX_JOINS_AT_WHIM = 3;
    private static final int ROUND_MS = 1_000;

    /** By then the controller has done what it can for a lost node, and the other nodes are back. */
    private static final int PATIENCE_MS = Faults.LONGEST_MS + 8_000;

    private final Site site;
    private final World world;
    private final List<AdmitNode> applicants = new ArrayList<>();

    Operator(Site site) {
        this.site = site;
        this.world = site.world();
    }

    private ClusterImage image() {
        return site.metadata().image();
    }

    private void submit(Command<?> command) {
        List<Machine> up =
                site.machines().stream().filter(each -> each.serving() != null).toList();
        if (!up.isEmpty()) {
            world.pick(up).serving().submit(command);
        }
    }

    /** Starts a move, or replaces the one under way. */
    void move(boolean mayResize) {
        Ledger ledger = world.pick(site.ledgers());
        List<Integer> nodes =
                new ArrayList<>(image().nodes().stream().map(ClusterNode::id).toList());
        Collections.shuffle(nodes, world.random);
        int wanted = mayResize && world.chance(0.5)
                ? world.between(1, Math.min(4, nodes.size()))
                : ledger.state().assignment().wantedReplicas();
        if (wanted <= nodes.size()) {
            moveTo(ledger, nodes.subList(0, wanted));
            if (world.chance(0.4)) {
                world.afterMs(world.spread(5, 2_000), () -> cancel(ledger));
            }
        }
    }

    private void cancel(Ledger ledger) {
        PartitionState state = ledger.state();
        if (state.assignment().isMoving()) {
            List<Integer> before = state.establishedReplicas();
            submit(new MoveReplicas(
                    List.of(new Move(ledger.id, state.partitionEpoch(), before, before.size(), world.chance(0.5)))));
        }
    }

    /** Drops a follower and adds it again, before it or its leader has heard. */
    void dropAndAddAgain() {
        Ledger ledger = world.pick(site.ledgers());
        PartitionState state = ledger.state();
        List<Integer> all = state.intendedReplicas();
        int follower = world.pick(all);
        if (follower == state.leader() || all.size() == 1) {
            return;
        }
        // Long enough, on a compacted topic, for tombstones to come and go.
        int awayMs = ledger.kind.compacts() ? world.between(3_000, Faults.LONGEST_MS) : world.spread(20, 2_000);
        int unawareMs = awayMs + world.spread(50, 1_000);
        switch (world.random.nextInt(4)) {
            case 0 -> site.metadata().holdApplying(follower, unawareMs);
            case 1 -> site.metadata().holdAndSkip(follower, unawareMs);
            case 2 -> site.metadata().holdAndSkip(state.leader(), unawareMs);
            default -> site.machine(follower).kill(unawareMs);
        }
        moveTo(ledger, all.stream().filter(node -> node != follower).toList());
        world.afterMs(awayMs, () -> moveTo(ledger, all));
    }

    private void moveTo(Ledger ledger, List<Integer> target) {
        int decidedOn = world.chance(0.5) ? Move.ANY_EPOCH : ledger.state().partitionEpoch();
        submit(new MoveReplicas(List.of(new Move(ledger.id, decidedOn, target, target.size(), world.chance(0.5)))));
    }

    void addNode() {
        if (applicants.size() < MAX_JOINS_AT_WHIM) {
            applyAtNewAddress();
        }
    }

    private void applyAtNewAddress() {
        applyAt(Machine.addressesOn("newcomer" + applicants.size()));
    }

    /** Like a node that is started with {@code --join}, it asks until it is let in. */
    private void applyAt(NodeAddresses addresses) {
        var admit = new AdmitNode(new Uuid(8, applicants.size()), null, addresses, FormatLevels.SUPPORTED);
        applicants.add(admit);
        insistOn(admit);
    }

    private void insistOn(AdmitNode admit) {
        if (isWaiting(admit)) {
            submit(admit);
            world.afterMs(ROUND_MS, () -> insistOn(admit));
        }
    }

    private boolean isWaiting(AdmitNode admit) {
        return image().nodeWithDirectory(admit.directoryId()) == null
                && image().departureOf(admit.directoryId()) == null;
    }

    void remove(int node) {
        submit(new RemoveNodes(List.of(node), ELASTIC_REPLICAS));
        if (world.chance(0.25)) {
            world.afterMs(world.spread(50, 3_000), () -> submit(new CancelRemoval(List.of(node))));
        }
    }

    void drain(int node, int durationMs) {
        submit(new DrainNode(node));
        world.afterMs(durationMs, () -> submit(new ResumeNode(node)));
    }

    /** The node is replaced, forgotten, or left to be healed. */
    void loseDisk(Machine machine) {
        machine.loseDisk();
        world.afterMs(world.spread(100, 6_000), () -> {
            switch (world.random.nextInt(3)) {
                case 0 -> applyAt(machine.self.addresses());
                case 1 -> forget(machine.node, false);
                default -> {}
            }
        });
    }

    /** The node is only out of reach, and may be running still. */
    void forgetTooSoon(int node, int durationMs) {
        site.machines().forEach(other -> site.network().cut(node, other.node, durationMs));
        world.afterMs(world.between(1, durationMs), () -> forget(node, false));
    }

    private void forget(int nodeId, boolean acceptDataLoss) {
        ClusterNode node = image().node(nodeId);
        if (node != null) {
            long nowMs = World.START_WALL_CLOCK_MS + world.nowMs();
            submit(new ForgetNodes(List.of(NodeEpoch.of(node)), nowMs, true, acceptDataLoss));
        }
    }

    /** From now on does only what the cluster cannot do for itself. */
    void tidyUp() {
        tidyUp(world.nowMs() + PATIENCE_MS);
    }

    private void tidyUp(long giveUpAtMs) {
        ClusterImage image = image();
        int staying = 0;
        for (ClusterNode node : image.nodes()) {
            if (image.standing(node.id()).isDrained()) {
                submit(new ResumeNode(node.id()));
            }
            if (!site.machine(node.id()).isGone()) {
                staying += image.standing(node.id()).leaving() ? 0 : 1;
            } else if (world.nowMs() >= giveUpAtMs) {
                forget(node.id(), true);
            }
        }
        int needed = site.ledgers().stream()
                .mapToInt(ledger -> ledger.state().assignment().wantedReplicas())
                .max()
                .orElseThrow();
        if (staying < needed && !hasApplicants()) {
            applyAtNewAddress();
        }
        world.afterMs(ROUND_MS, () -> tidyUp(giveUpAtMs));
    }

    boolean hasApplicants() {
        return applicants.stream().anyMatch(this::isWaiting);
    }
}
