package dev.headrace.cluster.controller;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.TopicChange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a partition's replicas in different racks, spreads the topic evenly, and gives what is left over to the nodes
 * with the fewest replicas and leaders. A node that is down, drained or nearly full gets replicas only if there are too few others.
 * One that is merely down then takes its turn as preferred leader, so that leaders are spread once it is back.
 */
public final class LeastLoadedPlacement implements Placement {
    /** The totals follow the changes between images, so that a new topic does not cost a count of all the others. */
    private ClusterImage counted = ClusterImage.EMPTY;

    private final Map<Integer, Count> totals = new HashMap<>();

    private static final class Count {
        int replicas;
        int leaders;
    }

    /**
     * A node that the topic may use.
     *
     * @param reluctance 0 if it is serving, 1 if it is down, drained or nearly full, 2 if it is being emptied
     */
    private record Candidate(
            int id, @Nullable String rack, int reluctance, boolean mayLead, Count inTopic, Count inAll) {
        void addReplicas(int change) {
            inTopic.replicas += change;
            inAll.replicas += change;
        }

        void addLeaders(int change) {
            inTopic.leaders += change;
            inAll.leaders += change;
        }
    }

    private static final Comparator<Candidate> FEWEST_REPLICAS = Comparator.comparingInt(
                    (Candidate node) -> node.inTopic().replicas)
            .thenComparingInt(node -> node.inAll().replicas);
    private static final Comparator<Candidate> FEWEST_LEADERS = Comparator.comparing(
                    (Candidate node) -> !node.mayLead())
            .thenComparingInt(node -> node.inTopic().leaders)
            .thenComparingInt(node -> node.inAll().leaders);

    @Override
    public Placer on(ClusterImage image) {
        Map<Integer, Count> inAll = totalsIn(image);
        return demand -> place(demand, candidates(demand, image, inAll), image.partitionCount());
    }

    private synchronized Map<Integer, Count> totalsIn(ClusterImage image) {
        for (TopicChange change : image.topicChangesSince(counted)) {
            count(change.before() == null ? List.of() : change.before().partitions(), -1, totals);
            count(change.after() == null ? List.of() : change.after().partitions(), 1, totals);
        }
        counted = image;
        Map<Integer, Count> copy = new HashMap<>();
        totals.forEach((nodeId, total) -> {
            countOf(nodeId, copy).replicas = total.replicas;
            countOf(nodeId, copy).leaders = total.leaders;
        });
        return copy;
    }

    private static void count(List<PartitionState> partitions, int sign, Map<Integer, Count> counts) {
        for (PartitionState partition : partitions) {
            List<Integer> nodeIds = partition.intendedReplicas();
            nodeIds.forEach(nodeId -> countOf(nodeId, counts).replicas += sign);
            countOf(nodeIds.get(0), counts).leaders += sign;
        }
    }

    private static Count countOf(int nodeId, Map<Integer, Count> counts) {
        return counts.computeIfAbsent(nodeId, id -> new Count());
    }

    private static List<Candidate> candidates(Demand demand, ClusterImage image, Map<Integer, Count> inAll) {
        Map<Integer, Count> inTopic = new HashMap<>();
        count(demand.existing(), 1, inTopic);
        List<Candidate> candidates = new ArrayList<>();
        for (ClusterNode node : demand.pin().nodesIn(image)) {
            int id = node.id();
            Standing standing = image.standing(id);
            boolean mayLead = standing.isInService() && !standing.nearlyFull();
            int reluctance = mayLead && image.isServing(id) ? 0 : standing.isBeingEmptied() ? 2 : 1;
            candidates.add(
                    new Candidate(id, node.rack(), reluctance, mayLead, countOf(id, inTopic), countOf(id, inAll)));
        }
        return candidates;
    }

    private static List<List<Integer>> place(Demand demand, List<Candidate> candidates, int firstTurn) {
        List<List<Candidate>> partitions = new ArrayList<>();
        for (int turn = firstTurn; turn < firstTurn + demand.partitions(); turn++) {
            List<Candidate> chosen = choose(candidates, demand.replicationFactor(), turn);
            chosen.forEach(node -> node.addReplicas(1));
            chosen.sort(Comparator.comparingInt(Candidate::id));
            lead(chosen, Collections.min(chosen, FEWEST_LEADERS));
            partitions.add(chosen);
        }
        // The last partitions had little choice of leader, which earlier ones can now make up for.
        for (List<Candidate> chosen : partitions) {
            chosen.get(0).addLeaders(-1);
            Candidate best = Collections.min(chosen, FEWEST_LEADERS);
            if (best.equals(chosen.get(0))) {
                best.addLeaders(1);
            } else {
                lead(chosen, best);
            }
        }
        return partitions.stream()
                .map(chosen -> chosen.stream().map(Candidate::id).toList())
                .toList();
    }

    private static List<Candidate> choose(List<Candidate> candidates, int replicationFactor, int turn) {
        List<Candidate> chosen = new ArrayList<>();
        List<Candidate> others = new ArrayList<>(candidates);
        Comparator<Candidate> required = Comparator.comparingInt(Candidate::reluctance)
                .thenComparingLong(node -> inSameRack(node, chosen))
                .thenComparing(FEWEST_REPLICAS);
        // Of equals, the first is due to lead. The others are scattered, so that a failed node's load goes to many.
        Comparator<Candidate> first = required.thenComparing(FEWEST_LEADERS);
        Comparator<Candidate> further =
                required.thenComparing(FEWEST_LEADERS.reversed()).thenComparingLong(node -> scatter(turn, node.id()));
        while (chosen.size() < replicationFactor) {
            Candidate next = Collections.min(others, chosen.isEmpty() ? first : further);
            others.remove(next);
            chosen.add(next);
        }
        return chosen;
    }

    /** Each time that a node leads, another follower is next in line. */
    private static void lead(List<Candidate> chosen, Candidate leader) {
        Collections.rotate(chosen, -chosen.indexOf(leader));
        List<Candidate> followers = chosen.subList(1, chosen.size());
        Collections.rotate(followers, -leader.inAll().leaders);
        followers.sort(Comparator.comparingInt(Candidate::reluctance));
        leader.addLeaders(1);
    }

    private static long inSameRack(Candidate node, List<Candidate> chosen) {
        int count = 0;
        for (Candidate other : chosen) {
            count += node.rack() != null && node.rack().equals(other.rack()) ? 1 : 0;
        }
        return count;
    }

    private static long scatter(int turn, int nodeId) {
        long mixed = (((long) turn << 32) | nodeId) * 0x9E3779B97F4A7C15L;
        return (mixed ^ (mixed >>> 32)) * 0x9E3779B97F4A7C15L;
    }
}
