package dev.headrace.cluster.member;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.cluster.NodeLoad;
import dev.headrace.cluster.balance.MoveCensus;
import dev.headrace.cluster.balance.Obstacle;
import dev.headrace.cluster.balance.Plan;
import dev.headrace.cluster.balance.Planner;
import dev.headrace.cluster.balance.Situation;
import dev.headrace.cluster.command.MoveReplicas;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.command.RecordSpace;
import dev.headrace.protocol.Scheduler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts all the moves that no operator asked for. It plans whenever something has changed, off the control loop, and
 * keeps nothing from one plan to the next. The control loop owns it.
 */
final class Balancer {
    private static final Logger LOG = LoggerFactory.getLogger(Balancer.class);

    /** A move waits this long for a node to return, and goes on where it stopped, before it is sent elsewhere. */
    static final long GIVE_UP_MS = 30_000;
    /** Sizes change all the time, so they alone cause a plan only this often. */
    static final long LOADS_INTERVAL_MS = 10_000;
    /** How long a new controller waits for every live node's load. */
    private static final long FIRST_LOADS_MS = 3000;

    private static final long RETRY_MS = 1000;
    /** Planning rests for so many times as long as it took. */
    private static final int REST = 3;

    private final MetadataLog log;
    private final Scheduler loop;
    private final Executor planning;
    private final Loads loads = new Loads();
    private final Map<Integer, Long> downSinceMs = new HashMap<>();
    private final long startedAtMs;

    private @Nullable Situation planned;
    private long plannedLoads;
    private long plannedAtMs;
    private Plan plan = Plan.NONE;
    private long nextPlanMs;
    private int reportsOwed;
    private boolean busy;
    private boolean recordingSpace;
    private boolean closed;

    Balancer(MetadataLog log, Scheduler loop, Executor planning) {
        this.log = log;
        this.loop = loop;
        this.planning = planning;
        startedAtMs = loop.monotonicMs();
        nextPlanMs = startedAtMs;
    }

    void tick() {
        ClusterImage image = log.image();
        recordSpace(image);
        Set<Integer> lost = watchForLost(image);
        if (busy || loop.monotonicMs() < nextPlanMs || awaitsFirstLoads(image) || !hasNews(image, lost)) {
            return;
        }
        loads.forgetDeparted(image);
        var situation = new Situation(image, loads.view(), lost);
        planned = situation;
        plannedLoads = loads.version();
        plannedAtMs = loop.monotonicMs();
        busy = true;
        var unused = CompletableFuture.supplyAsync(() -> Planner.plan(situation), planning)
                .whenCompleteAsync(this::carryOut, loop);
    }

    /** A registered node's heartbeat has come on this channel. A lone node's load is of no use. */
    void heardFrom(int nodeId, Channel channel) {
        if (log.image().nodes().size() > 1) {
            loads.askOnce(nodeId, channel);
        }
    }

    void received(Channel from, Message message) {
        if (message instanceof Message.Load load) {
            loads.heard(from, load);
        } else if (message instanceof Message.AskMoves ask && reportsOwed < MoveQuestions.MAX_WAITING) {
            // Past that limit the node that asked falls back on its image.
            answer(from, ask);
        }
    }

    void close() {
        closed = true;
    }

    private void answer(Channel channel, Message.AskMoves ask) {
        var situation = new Situation(log.image(), loads.view(), Set.of());
        Plan latest = plan;
        reportsOwed++;
        var unused = CompletableFuture.supplyAsync(() -> MoveCensus.of(situation, latest), planning)
                .whenCompleteAsync(
                        (report, failure) -> {
                            reportsOwed--;
                            if (failure == null) {
                                channel.send(new Message.MovesTold(ask.callId(), report));
                            } else {
                                LOG.error("The moves could not be listed", failure);
                            }
                        },
                        loop);
    }

    private void recordSpace(ClusterImage image) {
        for (ClusterNode node : image.nodes()) {
            NodeLoad load = loads.of(node.id());
            if (!recordingSpace
                    && load != null
                    && load.isNearlyFull() != image.standing(node.id()).nearlyFull()) {
                recordingSpace = true;
                var unused = log.append(new RecordSpace(node.id(), load.isNearlyFull()))
                        .whenCompleteAsync((committed, failure) -> recordingSpace = false, loop);
            }
        }
    }

    private Set<Integer> watchForLost(ClusterImage image) {
        long nowMs = loop.monotonicMs();
        downSinceMs.keySet().removeIf(nodeId -> image.node(nodeId) == null || image.isAlive(nodeId));
        Set<Integer> lost = new TreeSet<>();
        for (ClusterNode node : image.nodes()) {
            if (!node.isAlive() && nowMs - downSinceMs.computeIfAbsent(node.id(), id -> nowMs) >= GIVE_UP_MS) {
                lost.add(node.id());
            }
        }
        return lost;
    }

    private boolean awaitsFirstLoads(ClusterImage image) {
        return loop.monotonicMs() - startedAtMs < FIRST_LOADS_MS
                && image.nodes().stream()
                        .anyMatch(node -> node.isAlive() && !loads.reporters().contains(node.id()));
    }

    private boolean hasNews(ClusterImage image, Set<Integer> lost) {
        return planned == null
                || !planned.image().equals(image)
                || !planned.lost().equals(lost)
                || !planned.loads().keySet().equals(loads.reporters())
                || (loads.version() != plannedLoads && loop.monotonicMs() - plannedAtMs >= LOADS_INTERVAL_MS);
    }

    private void carryOut(@Nullable Plan next, @Nullable Throwable failure) {
        long nowMs = loop.monotonicMs();
        // The cap is for a process that was paused meanwhile.
        nextPlanMs = nowMs + Math.min(REST * (nowMs - plannedAtMs), LOADS_INTERVAL_MS);
        if (next == null) {
            LOG.error("The moves of replicas could not be planned", failure);
            retryAfter(LOADS_INTERVAL_MS);
            return;
        }
        warnOfNew(next.obstacles());
        plan = next;
        if (closed || next.start().isEmpty()) {
            busy = false;
            return;
        }
        var unused = log.append(new MoveReplicas(next.start()))
                .whenCompleteAsync(
                        (committed, refusal) -> {
                            long started = committed == null
                                    ? 0
                                    : committed.reply().stream()
                                            .filter(Outcome::isDone)
                                            .count();
                            if (started > 0) {
                                LOG.info(
                                        "Moves to {}: {} started, {} waiting",
                                        next.purpose().aim(),
                                        started,
                                        next.waiting().moves());
                            }
                            retryAfter(started == 0 ? RETRY_MS : 0);
                        },
                        loop);
    }

    private void retryAfter(long delayMs) {
        busy = false;
        planned = null;
        nextPlanMs = Math.max(nextPlanMs, loop.monotonicMs() + delayMs);
    }

    private void warnOfNew(List<Obstacle> obstacles) {
        for (Obstacle obstacle : obstacles) {
            if (plan.obstacles().stream()
                    .noneMatch(known -> known.cause() == obstacle.cause() && known.nodeId() == obstacle.nodeId())) {
                LOG.warn("{}", obstacle.message());
            }
        }
    }
}
