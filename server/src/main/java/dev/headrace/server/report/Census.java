package dev.headrace.server.report;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.Holdings;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.Witnesses;
import dev.headrace.cluster.balance.MoveReport;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.server.report.ClusterStatus.Partition;
import dev.headrace.server.report.ClusterStatus.PartitionCounts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The metadata, corrected by who answers just now. The metadata alone would not do: it learns of a death late, and
 * without a quorum never.
 *
 * @param controller null without a quorum
 * @param reachable the nodes that answered and whose metadata log works
 */
record Census(
        int localId,
        ClusterImage image,
        @Nullable Integer controller,
        Set<Integer> voters,
        Set<Integer> reachable,
        Map<Integer, Long> heartbeatAgesMs) {

    private static final String LEADERLESS = "leaderless";
    private static final String BELOW_MINIMUM = "below-minimum";
    private static final String UNDER_REPLICATED = "under-replicated";
    private static final List<String> WORST_FIRST = List.of(LEADERLESS, BELOW_MINIMUM, UNDER_REPLICATED);

    static int majorityOf(Set<Integer> voters) {
        return voters.size() / 2 + 1;
    }

    /** Counts as if only these nodes were running. */
    static PartitionCounts count(ClusterImage image, IntPredicate up) {
        int leaderless = 0;
        int belowMinimum = 0;
        int underReplicated = 0;
        for (Topic topic : image.topics()) {
            for (PartitionState state : topic.partitions()) {
                List<Integer> inSync = inSync(state, up);
                leaderless += state.hasLeader() && up.test(state.leader()) ? 0 : 1;
                belowMinimum += inSync.size() < state.minInSync() ? 1 : 0;
                underReplicated += isUnderReplicated(state, inSync) ? 1 : 0;
            }
        }
        return new PartitionCounts(image.partitionCount(), leaderless, belowMinimum, underReplicated);
    }

    /** A replica that a move is adding is behind by design. */
    private static boolean isUnderReplicated(PartitionState state, List<Integer> inSync) {
        return !inSync.containsAll(state.establishedReplicas());
    }

    /** A replica that has not been compared since a crash cannot take over, so it is not relied on. */
    private static List<Integer> inSync(PartitionState state, IntPredicate up) {
        return state.inSync().stream()
                .filter(id -> up.test(id) && (id == state.leader() || state.isInSyncAndVerified(id)))
                .toList();
    }

    NodeList nodes() {
        Holdings holdings = Holdings.of(image);
        List<NodeList.Entry> entries = new ArrayList<>();
        for (ClusterNode node : image.nodes()) {
            Endpoint address = node.clientEndpoint(NodeAddresses.DEFAULT_LISTENER);
            entries.add(new NodeList.Entry(
                    node.id(),
                    node.liveness().name().toLowerCase(Locale.ROOT),
                    StandingNames.of(node.id(), image),
                    reachable.contains(node.id()),
                    voters.contains(node.id()),
                    address == null ? null : address.toString(),
                    node.addresses().peer().toString(),
                    node.rack(),
                    holdings.replicas(node.id()),
                    holdings.leaderships(node.id()),
                    heartbeatAgesMs.get(node.id())));
        }
        return new NodeList(localId, controller != null, controller, entries);
    }

    ClusterStatus status(MoveReport moves) {
        List<Partition> troubled = partitions().stream()
                .filter(partition -> partition.problem() != null)
                .sorted(Comparator.comparing(partition -> WORST_FIRST.indexOf(partition.problem())))
                .limit(ClusterStatus.MAX_LISTED)
                .toList();
        return new ClusterStatus(
                image.clusterName(),
                image.clusterId(),
                localId,
                controller != null,
                controller,
                nodes().nodes(),
                tolerance(),
                count(image, this::isUp),
                troubled,
                new ClusterStatus.Balancing(
                        image.settings().get(ClusterSettings.BALANCE_PAUSED),
                        moves.measured(),
                        moves.underWay(),
                        moves.waiting(),
                        moves.moving(),
                        moves.emptying()),
                controller == null ? List.of(OperatorTasks.NO_QUORUM) : OperatorTasks.of(image, moves.obstacles()));
    }

    private ClusterStatus.Tolerance tolerance() {
        int metadata = controller == null ? 0 : Math.max(0, votersUpWithout(-1) - majorityOf(voters));
        int spare = Integer.MAX_VALUE;
        int copies = image.nodes().size();
        String weakest = null;
        for (Topic topic : image.topics()) {
            for (PartitionState state : topic.partitions()) {
                int own = inSync(state, this::isUp).size() - state.minInSync();
                if (own < spare) {
                    spare = own;
                    weakest = topic.name();
                }
                copies = Math.min(copies, (int)
                        state.candidates().stream().filter(this::isUp).count());
            }
        }
        return new ClusterStatus.Tolerance(
                metadata, Math.max(0, Math.min(metadata, spare)), Math.max(0, copies - 1), weakest);
    }

    StopVerdict canStop(ClusterNode node) {
        int id = node.id();
        if (controller == null) {
            String reason = "The cluster has no quorum, so nothing could take over from node " + id
                    + ". Start the nodes that are down first.";
            return new StopVerdict(id, false, reason, false, 0, List.of());
        }
        if (node.isDead() && !reachable.contains(id)) {
            return new StopVerdict(id, true, "Node " + id + " is already down.", true, 0, List.of());
        }
        List<Partition> needy = partitions().stream()
                .filter(partition -> partition.replicas().contains(id))
                .filter(partition ->
                        partition.inSync().stream().filter(other -> other != id).count() < partition.minInSync())
                .toList();
        int votersLeft = votersUpWithout(id);
        boolean keepsQuorum = votersLeft >= majorityOf(voters);
        List<String> losses = new ArrayList<>();
        if (!keepsQuorum) {
            losses.add("the quorum would be lost, with " + votersLeft + " of " + voters.size() + " voters left and "
                    + majorityOf(voters) + " needed");
        }
        if (!needy.isEmpty()) {
            losses.add((needy.size() == 1
                            ? "1 partition would be below its"
                            : needy.size() + " partitions would be below their")
                    + " minimum of in-sync replicas");
        }
        String reason = losses.isEmpty()
                ? "Node " + id
                        + " can stop: the quorum holds, and each of its partitions keeps its minimum of in-sync replicas."
                : "Node " + id + " cannot stop: " + String.join(", and ", losses) + ".";
        List<Partition> listed = needy.stream().limit(ClusterStatus.MAX_LISTED).toList();
        return new StopVerdict(id, losses.isEmpty(), reason, keepsQuorum, needy.size(), listed);
    }

    private List<Partition> partitions() {
        List<Partition> all = new ArrayList<>();
        for (Topic topic : image.topics()) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                PartitionState state = topic.partitions().get(index);
                List<Integer> inSync = inSync(state, this::isUp);
                Integer leader = isUp(state.leader()) ? state.leader() : null;
                String problem = leader == null ? LEADERLESS : shortage(state, inSync);
                all.add(new Partition(
                        topic.name(),
                        index,
                        problem,
                        leader,
                        state.replicas(),
                        inSync,
                        state.minInSync(),
                        Witnesses.awaited(state, this::isUp)));
            }
        }
        return all;
    }

    private static @Nullable String shortage(PartitionState state, List<Integer> inSync) {
        if (inSync.size() < state.minInSync()) {
            return BELOW_MINIMUM;
        }
        return isUnderReplicated(state, inSync) ? UNDER_REPLICATED : null;
    }

    /** A stopping node still votes, but not for long. */
    private int votersUpWithout(int nodeId) {
        return (int) voters.stream().filter(id -> id != nodeId && isUp(id)).count();
    }

    private boolean isUp(int nodeId) {
        return reachable.contains(nodeId) && image.isAlive(nodeId);
    }
}
