package dev.headrace.cluster.member;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.cluster.PartitionState;
import dev.headrace.cluster.RemoteLogs;
import dev.headrace.cluster.Topic;
import dev.headrace.cluster.Witnesses;
import dev.headrace.cluster.command.ElectLeaders;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.controller.Survey;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Scheduler;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds leaders for the partitions that no command could give one, by comparing logs. The control loop owns it. */
final class Comparisons {
    private static final Logger LOG = LoggerFactory.getLogger(Comparisons.class);

    /** How long a live candidate may fail to answer before the others, if they are enough, decide without it. */
    static final long PATIENCE_MS = 5000;

    private static final long RETRY_MS = 200;

    private record Waiting(int partitionEpoch, long sinceMs) {}

    private final MetadataLog log;
    private final Scheduler loop;
    private final RemoteLogs logs;

    private ClusterImage scanned = ClusterImage.EMPTY;
    private Map<PartitionId, Waiting> waiting = new LinkedHashMap<>();

    /** What is left of the current pass over those that wait. */
    private final Queue<PartitionId> pass = new ArrayDeque<>();

    private long nextPassMs = Long.MIN_VALUE;
    private boolean busy;
    private boolean closed;

    Comparisons(MetadataLog log, Scheduler loop, RemoteLogs logs) {
        this.log = log;
        this.loop = loop;
        this.logs = logs;
    }

    void tick() {
        if (busy || loop.monotonicMs() < nextPassMs) {
            return;
        }
        if (!log.image().equals(scanned)) {
            scan(log.image());
        }
        if (!waiting.isEmpty()) {
            pass.addAll(waiting.keySet());
            busy = true;
            compareNext();
        }
    }

    void close() {
        closed = true;
    }

    private void scan(ClusterImage image) {
        Map<PartitionId, Waiting> found = new LinkedHashMap<>();
        for (Topic topic : image.topics()) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                PartitionState state = topic.partitions().get(index);
                if (!contenders(state, image).isEmpty()) {
                    Waiting known = waiting.get(topic.partitionId(index));
                    boolean same = known != null && known.partitionEpoch() == state.partitionEpoch();
                    found.put(
                            topic.partitionId(index),
                            same ? known : new Waiting(state.partitionEpoch(), loop.monotonicMs()));
                }
            }
        }
        scanned = image;
        waiting = found;
    }

    /**
     * Whose logs decide, or nobody's if there is no election to hold. Only candidates are compared while there are any:
     * another replica can have a later epoch and still lack acknowledged records. A verified candidate is here only if
     * it has just handed over, so it comes last, and wins only if the others lack something.
     */
    private static List<Integer> contenders(PartitionState state, ClusterImage image) {
        if (state.hasLeader() || !Witnesses.awaited(state, image::isAlive).isEmpty()) {
            return List.of();
        }
        if (state.candidates().isEmpty()) {
            return state.lastMembers();
        }
        return state.candidates().stream()
                .filter(image::isAlive)
                .sorted(Comparator.comparing(nodeId -> !state.unverified().contains(nodeId)))
                .toList();
    }

    private void compareNext() {
        if (closed || pass.isEmpty()) {
            busy = false;
            nextPassMs = loop.monotonicMs() + RETRY_MS;
            return;
        }
        Map<PartitionId, List<Integer>> asked = new LinkedHashMap<>();
        while (!pass.isEmpty() && asked.size() < Math.min(RemoteLogs.MAX_PARTITIONS, ElectLeaders.MAX_ELECTIONS)) {
            PartitionId partition = pass.remove();
            asked.put(partition, contenders(stateOf(partition), scanned));
        }
        var unused = Survey.take(logs, scanned, asked)
                .thenComposeAsync(survey -> elect(survey, asked), loop)
                .whenCompleteAsync(
                        (elected, failure) -> {
                            if (failure != null) {
                                LOG.info(
                                        "An election was not confirmed, and is held again if need be: {}",
                                        failure.getMessage());
                            } else if (elected > 0) {
                                LOG.info("Elected leaders for {} partitions by comparing logs", elected);
                            }
                            compareNext();
                        },
                        loop);
    }

    private CompletableFuture<Long> elect(Survey survey, Map<PartitionId, List<Integer>> asked) {
        List<ElectLeaders.Election> elections = new ArrayList<>();
        asked.forEach((partition, nodeIds) -> {
            boolean amongCandidates = !stateOf(partition).candidates().isEmpty();
            long waitedMs = loop.monotonicMs()
                    - Objects.requireNonNull(waiting.get(partition)).sinceMs();
            if (survey.allAnswered(partition, nodeIds) || (amongCandidates && waitedMs >= PATIENCE_MS)) {
                var basis = amongCandidates ? ElectLeaders.Basis.COMPARED : ElectLeaders.Basis.LAST_MEMBER;
                ElectLeaders.Election election = survey.best(partition, nodeIds, basis);
                if (election != null) {
                    elections.add(election);
                }
            }
        });
        if (closed || elections.isEmpty()) {
            return CompletableFuture.completedFuture(0L);
        }
        return log.append(new ElectLeaders(elections))
                .thenApply(committed ->
                        committed.reply().stream().filter(Outcome::isDone).count());
    }

    private PartitionState stateOf(PartitionId partition) {
        return Objects.requireNonNull(scanned.partition(partition));
    }
}
