package dev.headrace.replication.simulation;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.command.ChangeInSync;
import dev.headrace.protocol.PartitionId;
import dev.headrace.replication.PartitionLeader;
import dev.headrace.storage.EpochHistory.EpochStart;
import dev.headrace.storage.Log;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which machines really hold a partition's records, against which of them the committed metadata relies on. */
final class Copies {
    private final PartitionId id;
    private final boolean syncs;
    private final IntFunction<Machine> machines;

    /** For each leader epoch, the replicas that were counted on before it, back to the last leader. */
    private final Map<Integer, List<Integer>> reliedOnBefore = new HashMap<>();

    /** Machines whose copy a fault may have destroyed in part, and that have not been vouched for since. */
    private final Set<Integer> harmed = new HashSet<>();

    private final Set<Integer> everHarmed = new HashSet<>();
    private final Set<Integer> forgotten = new HashSet<>();
    private boolean lossAccepted;
    private ClusterImage image;

    Copies(PartitionId id, boolean syncs, ClusterImage image, IntFunction<Machine> machines) {
        this.id = id;
        this.syncs = syncs;
        this.image = image;
        this.machines = machines;
    }

    PartitionState state() {
        return image.partition(id);
    }

    /** The log of the machine's latest run, which may have ended. */
    Log log(int node) {
        return machines.apply(node).log(id);
    }

    void see(ClusterImage next) {
        PartitionState before = state();
        image = next;
        PartitionState after = state();
        if (after.leaderEpoch() != before.leaderEpoch()) {
            // Nothing is acknowledged without a leader, so whoever held everything when the last one went still does.
            List<Integer> earlier =
                    before.hasLeader() ? List.of() : reliedOnBefore.getOrDefault(before.leaderEpoch(), List.of());
            reliedOnBefore.put(
                    after.leaderEpoch(),
                    Stream.of(before.candidates(), before.lastMembers(), earlier)
                            .flatMap(List::stream)
                            .distinct()
                            .toList());
        }
        if (before.lastMembers().contains(after.leader())) {
            // It may have missed what the others acknowledged without it. Its first moment as leader judges that.
            harmed.add(after.leader());
        }
        harmed.removeIf(node -> node != after.leader()
                && after.isInSyncAndVerified(node)
                && !before.isInSyncAndVerified(node)
                && machines.apply(node).isServingAs(next.node(node).incarnation()));
    }

    void lostPower(int node) {
        if (!syncs) {
            harm(node);
        }
    }

    void harm(int node) {
        harmed.add(node);
        everHarmed.add(node);
    }

    /** Its copy is as good as lost, though a leader that has yet to hear of that may count it. */
    void forgotten(int node) {
        harm(node);
        forgotten.add(node);
    }

    /** An operator has given up the last good copy, and these replicas are what is left. */
    void acceptLoss(List<Integer> replicas) {
        lossAccepted = true;
        replicas.forEach(this::harm);
    }

    /**
     * A copy that was cut short by an accepted loss knows no epoch for the records that had expired before it began, and
     * has an epoch start late if compaction had taken its first records.
     */
    boolean isIn(Ledger.Stored batch, Log log) {
        if (batch.isIn(log)) {
            return true;
        }
        Predicate<EpochStart> later = start -> start.startOffset() >= batch.endOffset();
        List<EpochStart> starts = log.histories().epochs().starts();
        return lossAccepted
                && log.endOffset() >= batch.endOffset()
                && (starts.stream().allMatch(later)
                        || starts.stream().filter(later).anyMatch(start -> start.epoch() == batch.epoch()));
    }

    /** The same for a leader, which must also show none of the batch's offsets. */
    boolean beganAfter(Ledger.Stored batch, PartitionLeader leader) {
        return lossAccepted && leader.startOffset() >= batch.endOffset() && leader.epochAt(batch.endOffset() - 1) < 0;
    }

    /** A leader that is moved away has given its successors everything, whatever it has acknowledged and how. */
    void checkPassedOn(Ledger ledger, int leader, ChangeInSync.Change change) {
        // A coordinator answers only for what is acknowledged, so its leader need not wait.
        if (state().partitionEpoch() != change.partitionEpoch() || ledger.kind.internalName() != null) {
            return;
        }
        for (int node : change.inSync()) {
            if (!harmed.contains(node) && log(node).endOffset() < log(leader).endOffset()) {
                ledger.fail("node %d gives way while node %d lacks some of its log", leader, node);
            }
        }
    }

    private boolean holds(int node, Ledger.Stored batch) {
        Log log = log(node);
        return log != null
                && isIn(batch, log)
                && (syncs ? log.syncedOffset() : log.writtenOffset()) >= batch.endOffset();
    }

    /** What is acknowledged is on at least the minimum of replicas, and synced there unless the topic says otherwise. */
    void checkAcknowledged(Ledger ledger, Ledger.Stored batch) {
        List<Integer> holders = state().replicas().stream()
                .filter(node -> holds(node, batch) || harmed.contains(node))
                .toList();
        if (holders.size() + forgotten.size() < state().minInSync()) {
            ledger.fail("%s is acknowledged with copies only on %s", batch, holders);
        }
    }

    /** Any replica that could be elected without being asked holds all that is acknowledged. */
    void checkCandidates(Ledger ledger, Ledger.Stored last) {
        PartitionState state = state();
        for (int node : state.candidates()) {
            if (!harmed.contains(node) && !holds(node, last)) {
                ledger.fail(
                        "node %d, with %s, lacks the acknowledged %s, but may lead: %s",
                        node, describe(log(node)), last, state);
            }
        }
    }

    private static String describe(Log log) {
        return log == null
                ? "no log"
                : "offsets %d to %d, synced to %d, in %s"
                        .formatted(
                                log.startOffset(),
                                log.endOffset(),
                                log.syncedOffset(),
                                log.histories().epochs());
    }

    boolean mayHaveForgottenProducers(int epoch) {
        return lossAccepted
                || (!syncs && everHarmed.containsAll(reliedOnBefore.getOrDefault(epoch, state().replicas())));
    }

    /** Null only if faults have destroyed every copy that the partition relied on. */
    String objectionToLosing(Ledger.Stored batch, int epoch) {
        if (everHarmed.size() < state().minInSync()) {
            return "faults harmed only the copies on " + everHarmed;
        }
        return Objects.requireNonNullElse(reliedOnBefore.get(epoch), state().replicas()).stream()
                .filter(node -> holds(node, batch) && log(node).damage() == null)
                .filter(node -> !harmed.contains(node) || knowsItsHarm(machines.apply(node)))
                .map(node -> "node " + node + " has it")
                .findFirst()
                .orElse(null);
    }

    private boolean knowsItsHarm(Machine machine) {
        return machine.hasRecoveredSinceHarm() && !machine.hasFlippedBitInSegmentOf(id);
    }
}
