package dev.headrace.cluster.controller;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.RemoteLogs;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.ElectLeaders;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.protocol.PartitionId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;

/** Holds the elections that an operator asks for. Any thread may call it, and nothing blocks. */
public final class LeaderAdmin {
    public static final String ELECT_PREFERRED = "partition.elect-preferred";
    public static final String ELECT_UNCLEAN = "partition.elect-unclean";

    /** An attempt is lost only if the partition changed meanwhile. */
    private static final int MAX_ATTEMPTS = 5;

    private static final int PER_COMMAND = Math.min(RemoteLogs.MAX_PARTITIONS, ElectLeaders.MAX_ELECTIONS);

    private static final Outcome GONE = new Outcome(Errors.UNKNOWN_TOPIC_OR_PARTITION, "There is no such partition");
    private static final Outcome NOT_NEEDED =
            new Outcome(Errors.ELECTION_NOT_NEEDED, "The partition needs no such election");
    private static final Outcome PREFERRED_UNAVAILABLE = new Outcome(
            Errors.PREFERRED_LEADER_NOT_AVAILABLE, "The first replica is not in sync; try again once it has caught up");
    private static final Outcome NONE_AVAILABLE = new Outcome(
            Errors.ELIGIBLE_LEADERS_NOT_AVAILABLE,
            "No live node has an undamaged replica; start one that holds this partition");
    private static final Outcome CONTENDED =
            new Outcome(Errors.REQUEST_TIMED_OUT, "The partition kept changing; try again");

    /** Decides for a batch of partitions. Each gets an election, or else its outcome is put in the map. */
    private interface Rule {
        CompletableFuture<List<ElectLeaders.Election>> decide(
                ClusterImage image, List<PartitionId> partitions, Map<PartitionId, Outcome> outcomes);
    }

    /** One request's elections: of what kind they are, and for whom. */
    private record Poll(String action, Rule rule, Auditor by) {}

    private final RemoteLogs logs;

    public LeaderAdmin(RemoteLogs logs) {
        this.logs = logs;
    }

    /** Gives each partition to its first replica, if that is in sync. Nothing can be lost. */
    public CompletableFuture<Map<PartitionId, Outcome>> electPreferred(Collection<PartitionId> partitions, Auditor by) {
        return elect(partitions, new Poll(ELECT_PREFERRED, LeaderAdmin::decidePreferred, by));
    }

    /** Gives each partition that has no leader to the best log within reach, even if that lacks acknowledged records. */
    public CompletableFuture<Map<PartitionId, Outcome>> electUnclean(Collection<PartitionId> partitions, Auditor by) {
        return elect(partitions, new Poll(ELECT_UNCLEAN, this::decideUnclean, by));
    }

    private static CompletableFuture<Map<PartitionId, Outcome>> elect(Collection<PartitionId> partitions, Poll poll) {
        List<PartitionId> distinct = partitions.stream().distinct().toList();
        CompletableFuture<Map<PartitionId, Outcome>> all = CompletableFuture.completedFuture(new LinkedHashMap<>());
        for (int from = 0; from < distinct.size(); from += PER_COMMAND) {
            List<PartitionId> batch = distinct.subList(from, Math.min(distinct.size(), from + PER_COMMAND));
            Map<PartitionId, Outcome> outcomes = new LinkedHashMap<>();
            all = all.thenCombine(attempt(batch, poll, outcomes, MAX_ATTEMPTS), (earlier, done) -> {
                earlier.putAll(outcomes);
                return earlier;
            });
        }
        return all;
    }

    private static CompletableFuture<Void> attempt(
            List<PartitionId> partitions, Poll poll, Map<PartitionId, Outcome> outcomes, int attemptsLeft) {
        if (partitions.isEmpty() || attemptsLeft == 0) {
            partitions.forEach(partition -> outcomes.put(partition, refused(poll, partition, CONTENDED)));
            return CompletableFuture.allOf();
        }
        Map<PartitionId, Outcome> declined = new LinkedHashMap<>();
        return poll.rule()
                .decide(poll.by().image(), partitions, declined)
                .thenCompose(elections -> {
                    declined.forEach(
                            (partition, outcome) -> outcomes.put(partition, refused(poll, partition, outcome)));
                    return commit(elections, poll, outcomes);
                })
                .thenCompose(stale -> attempt(stale, poll, outcomes, attemptsLeft - 1));
    }

    /** Gives the partitions that must be decided again. */
    private static CompletableFuture<List<PartitionId>> commit(
            List<ElectLeaders.Election> elections, Poll poll, Map<PartitionId, Outcome> outcomes) {
        if (elections.isEmpty()) {
            return CompletableFuture.completedFuture(List.of());
        }
        List<Deed> deeds = elections.stream()
                .map(election -> deed(poll, election.partition(), " to node " + election.leader()))
                .toList();
        return poll.by().submit(deeds, new ElectLeaders(elections)).thenApply(replies -> {
            List<PartitionId> stale = new ArrayList<>();
            for (int i = 0; i < elections.size(); i++) {
                if (replies.get(i).equals(Outcome.STALE)) {
                    stale.add(elections.get(i).partition());
                } else {
                    outcomes.put(elections.get(i).partition(), replies.get(i));
                }
            }
            return stale;
        });
    }

    /** Tools ask for every partition, and that most need no election is no refusal. */
    private static Outcome refused(Poll poll, PartitionId partition, Outcome outcome) {
        return outcome.equals(NOT_NEEDED) ? outcome : poll.by().refused(deed(poll, partition, ""), outcome);
    }

    private static Deed deed(Poll poll, PartitionId partition, String more) {
        Topic topic = poll.by().image().topic(partition.topicId());
        return new Deed(poll.action(), topic == null ? "" : topic.name(), "partition " + partition.index() + more);
    }

    private static CompletableFuture<List<ElectLeaders.Election>> decidePreferred(
            ClusterImage image, List<PartitionId> partitions, Map<PartitionId, Outcome> outcomes) {
        List<ElectLeaders.Election> elections = new ArrayList<>();
        for (PartitionId partition : partitions) {
            PartitionState state = image.partition(partition);
            if (state == null) {
                outcomes.put(partition, GONE);
            } else if (state.leader() == state.preferredLeader()) {
                outcomes.put(partition, NOT_NEEDED);
            } else if (!state.isInSyncAndVerified(state.preferredLeader())) {
                outcomes.put(partition, PREFERRED_UNAVAILABLE);
            } else {
                elections.add(ElectLeaders.Election.ofPreferred(partition, image));
            }
        }
        return CompletableFuture.completedFuture(elections);
    }

    private CompletableFuture<List<ElectLeaders.Election>> decideUnclean(
            ClusterImage image, List<PartitionId> partitions, Map<PartitionId, Outcome> outcomes) {
        Map<PartitionId, List<Integer>> asked = new LinkedHashMap<>();
        for (PartitionId partition : partitions) {
            PartitionState state = image.partition(partition);
            if (state == null || state.hasLeader()) {
                outcomes.put(partition, state == null ? GONE : NOT_NEEDED);
            } else {
                asked.put(
                        partition,
                        state.replicas().stream().filter(image::isAlive).toList());
            }
        }
        return Survey.take(logs, image, asked).thenApply(survey -> {
            List<ElectLeaders.Election> elections = new ArrayList<>();
            asked.forEach((partition, nodeIds) -> {
                // A candidate lacks at most its last write, so even on its own word it beats any other log.
                List<Integer> candidates =
                        Objects.requireNonNull(image.partition(partition)).candidates();
                ElectLeaders.Election election = survey.best(partition, candidates, ElectLeaders.Basis.COMPARED);
                if (election == null) {
                    election = survey.best(partition, candidates, ElectLeaders.Basis.UNCLEAN);
                }
                if (election == null) {
                    election = survey.best(partition, nodeIds, ElectLeaders.Basis.UNCLEAN);
                }
                if (election == null) {
                    outcomes.put(partition, NONE_AVAILABLE);
                } else {
                    elections.add(election);
                }
            });
            return elections;
        });
    }
}
