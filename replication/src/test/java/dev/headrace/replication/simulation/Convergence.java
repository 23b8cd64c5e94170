package dev.headrace.replication.simulation;

import dev.headrace.cluster.Assignment;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.storage.Log;

/** What must come true by itself once faults have stopped. */
final class Convergence {
    private static final int LIMIT_MS = 60_000;
    private static final int QUIET_MS = 2_000;

    private final Site site;
    private final World world;
    private final Clients clients;
    private final Operator operator;

    Convergence(Site site, Clients clients, Operator operator) {
        this.operator = operator;
        this.site = site;
        this.world = site.world();
        this.clients = clients;
    }

    void check() {
        await();
        clients.produceOnceMore();
        await();
        if (!scrubAll()) {
            // Reading has found a flipped bit, and the replica is now refilled.
            await();
            if (!scrubAll()) {
                world.fail("A replica cannot be read, even after it was refilled");
            }
        }
        for (int waitedMs = 0; !staysIdle(); waitedMs += QUIET_MS) {
            if (waitedMs > LIMIT_MS) {
                world.fail("The cluster never falls idle");
            }
        }
        await();
    }

    void await() {
        if (!world.runUntil(() -> obstacle() == null, LIMIT_MS + throttledMs())) {
            world.fail("The cluster does not converge: %s", obstacle());
            world.throwIfViolated();
        }
    }

    /** The time in which a slow throttle lets one node copy every log to all the replicas that are being added. */
    private int throttledMs() {
        long bytes = 0;
        for (Ledger ledger : site.ledgers()) {
            PartitionState state = ledger.state();
            Log log = state.hasLeader() ? ledger.copies.log(state.leader()) : null;
            bytes += log == null
                    ? 0
                    : log.sizeBytes() * state.assignment().adding().size();
        }
        long rate = site.metadata().image().settings().get(ClusterSettings.REPLICA_CATCH_UP_BYTES_PER_SECOND);
        return (int) (1_000 * bytes / rate);
    }

    private String obstacle() {
        for (Ledger ledger : site.ledgers()) {
            String obstacle = obstacle(ledger);
            if (obstacle != null) {
                return ledger + " " + obstacle + ": " + ledger.state();
            }
        }
        for (ClusterNode node : site.metadata().image().nodes()) {
            String obstacle = obstacle(site.machine(node.id()));
            if (obstacle != null) {
                return "node " + node.id() + " " + obstacle;
            }
        }
        if (operator.hasApplicants()) {
            return "a node is never admitted";
        }
        return clients.areIdle() ? null : "a producer's batch is never acknowledged";
    }

    private String obstacle(Machine machine) {
        Run run = machine.serving();
        ClusterImage image = site.metadata().image();
        if (run == null || !run.isHealthy() || !image.isServing(machine.node)) {
            return "is not ready and in service: " + image.standing(machine.node);
        }
        for (Ledger ledger : site.ledgers()) {
            if (!ledger.state().replicas().contains(machine.node)
                    && (run.hasLog(ledger.id) || machine.fileOf(ledger.id) != null)) {
                return "keeps a log of " + ledger + ", in " + machine.fileOf(ledger.id);
            }
        }
        return null;
    }

    private String obstacle(Ledger ledger) {
        PartitionState state = ledger.state();
        ClusterImage image = site.metadata().image();
        Assignment assignment = state.assignment();
        if (assignment.isMoving() || state.replicas().size() != assignment.wantedReplicas()) {
            return "does not have the replicas that it should";
        }
        if (image.topic(ledger.id.topicId()).elastic()
                && !assignment.manual()
                && state.replicas().size()
                        != Math.min(Operator.ELASTIC_REPLICAS, image.nodes().size())) {
            return "has not grown with the cluster";
        }
        if (!state.inSync().equals(state.replicas()) || !state.unverified().isEmpty()) {
            return "lacks replicas";
        }
        Run run = site.machine(state.preferredLeader()).serving();
        PartitionLeader leader = run == null ? null : run.leader(ledger.id);
        if (leader == null || leader.epoch() != state.leaderEpoch()) {
            return "is not led by its preferred replica";
        }
        if (leader.highWatermark() != leader.endOffset()) {
            return "has records that are never acknowledged";
        }
        Log leaders = ledger.copies.log(run.node);
        for (int node : state.replicas()) {
            Log log = ledger.copies.log(node);
            if (log == null || log.damage() != null) {
                return "is damaged on node " + node;
            }
            long highWatermark = Math.max(log.startOffset(), log.committedOffset());
            if (log.endOffset() != leaders.endOffset() || highWatermark != leader.highWatermark()) {
                return "ends elsewhere on node " + node;
            }
            // It may start later, after a deletion that was never confirmed. The ledger bounds that.
            if (log.startOffset() < leaders.startOffset()) {
                return "keeps deleted records on node " + node;
            }
            if (!log.histories().epochs().equals(leaders.histories().epochs())) {
                return "has other epochs on node " + node;
            }
        }
        return null;
    }

    private boolean scrubAll() {
        boolean intact = true;
        for (Ledger ledger : site.ledgers()) {
            for (int node : ledger.state().replicas()) {
                Log log = ledger.copies.log(node);
                ledger.checkStart(ledger.state().leaderEpoch(), log.startOffset());
                if (!Reading.scrub(world, node, log, ledger)) {
                    intact = false;
                    if (!site.machine(node).hasFlippedBit()) {
                        ledger.fail("node %d cannot read a log that no fault has damaged", node);
                    }
                }
            }
        }
        world.throwIfViolated();
        return intact;
    }

    private boolean staysIdle() {
        long before = activity();
        world.runFor(QUIET_MS);
        return activity() == before;
    }

    private long activity() {
        return site.metadata().lastIndex()
                + site.machines().stream()
                        .mapToLong(machine ->
                                machine.run() == null ? -1 : machine.run().replicationTasksRun())
                        .sum();
    }
}
