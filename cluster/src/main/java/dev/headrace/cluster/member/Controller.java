package dev.headrace.cluster.member;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.cluster.RemoteLogs;
import dev.headrace.protocol.Scheduler;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.Executor;

/**
 * The work of the node that leads the metadata log, for one term. It keeps nothing that its successor needs: each step
 * follows from the image and from what the nodes say. The control loop owns it.
 */
final class Controller {
    /** How long a reply waits for a live node to apply the change. A silent node is found dead sooner. */
    static final long MAX_APPLY_WAIT_MS = 3000;

    /** After a gap this long between ticks, the silence was the controller's own. */
    private static final long PAUSE_MS = 1000;

    private record HeldReply(long index, long deadlineMs, Runnable send) {}

    private final MetadataLog log;
    private final Scheduler loop;
    private final Channels channels;
    private final long term;
    private final Map<Integer, Session> sessions = new TreeMap<>();
    private final Comparisons comparisons;
    private final NodeCare nodeCare;
    private final PreferredLeaders preferredLeaders;
    private final Balancer balancer;

    /** Bounded by what the nodes can have waiting. */
    private final Queue<HeldReply> held = new ArrayDeque<>();

    private long tickedAtMs;

    Controller(MetadataLog log, Scheduler loop, Channels channels, RemoteLogs logs, Executor planning, long term) {
        this.log = log;
        this.loop = loop;
        this.channels = channels;
        this.term = term;
        comparisons = new Comparisons(log, loop, logs);
        balancer = new Balancer(log, loop, planning);
        preferredLeaders = new PreferredLeaders(log, loop, this::isSteady);
        nodeCare = new NodeCare(log, loop, this::heardAtMs);
        tickedAtMs = loop.monotonicMs();
    }

    long term() {
        return term;
    }

    void tick() {
        long gapMs = loop.monotonicMs() - tickedAtMs;
        tickedAtMs += gapMs;
        updateSessions();
        // A lone node has nobody to take over from it, and nobody to judge but itself.
        if (sessions.size() > 1) {
            for (Session session : sessions.values()) {
                if (gapMs >= PAUSE_MS) {
                    session.giveTime();
                } else {
                    // A late tick means a busy machine, where heartbeats may be waiting to be read.
                    session.observe(Math.min(gapMs, 2 * Member.TICK_MS));
                }
            }
            // Of nodes that are declared dead together, the last stay eligible and are waited for. After a power loss
            // those should be the ones that are on their way back.
            sessions.values().stream()
                    .sorted(Comparator.comparing(Session::seemsToBeStarting))
                    .forEachOrdered(Session::judge);
            preferredLeaders.tick();
            nodeCare.tick();
        } else {
            // It may have been declared dead before the last of the others left.
            sessions.values().stream().filter(Session::isDead).forEach(Session::judge);
        }
        // Even alone: the nodes that were forgotten last may have left partitions without a leader.
        comparisons.tick();
        balancer.tick();
        releaseReplies();
    }

    void heard(Channel from, Message.Heartbeat beat) {
        updateSessions();
        Session session = sessions.get(beat.nodeId());
        if (session != null) {
            session.heard(from, beat);
            if (session.isOn(from)) {
                balancer.heardFrom(beat.nodeId(), from);
            }
        }
        Map<Integer, Long> agesMs = new TreeMap<>();
        sessions.forEach((nodeId, each) ->
                each.heardAtMs().ifPresent(atMs -> agesMs.put(nodeId, loop.monotonicMs() - atMs)));
        from.send(new Message.Ages(agesMs));
        releaseReplies();
    }

    /** A message other than a heartbeat or a command. */
    void received(Channel from, Message message) {
        balancer.received(from, message);
    }

    void lost(Channel channel) {
        sessions.values().forEach(session -> session.lost(channel));
    }

    /** Sends a reply once every live node has applied the index, or has had its time to. */
    void onceApplied(long index, Runnable send) {
        updateSessions();
        held.add(new HeldReply(index, loop.monotonicMs() + MAX_APPLY_WAIT_MS, send));
        sessions.values().forEach(session -> session.askToConfirm(index));
        releaseReplies();
    }

    void close() {
        sessions.values().forEach(Session::close);
        comparisons.close();
        balancer.close();
        held.forEach(reply -> reply.send().run());
        held.clear();
    }

    private void releaseReplies() {
        while (!held.isEmpty() && isDue(held.element())) {
            held.remove().send().run();
        }
    }

    private boolean isDue(HeldReply reply) {
        return loop.monotonicMs() >= reply.deadlineMs()
                || sessions.values().stream().noneMatch(session -> session.isAwaitedFor(reply.index()));
    }

    private void updateSessions() {
        ClusterImage image = log.image();
        for (int nodeId : List.copyOf(sessions.keySet())) {
            if (image.node(nodeId) == null) {
                Objects.requireNonNull(sessions.remove(nodeId)).close();
            }
        }
        for (ClusterNode node : image.nodes()) {
            sessions.computeIfAbsent(node.id(), id -> new Session(node, log, loop, channels))
                    .update(node);
        }
    }

    private OptionalLong heardAtMs(int nodeId) {
        Session session = sessions.get(nodeId);
        return session == null ? OptionalLong.empty() : session.heardAtMs();
    }

    private boolean isSteady(int nodeId) {
        Session session = sessions.get(nodeId);
        return session != null && session.isSteadyFor(PreferredLeaders.STEADY_MS);
    }
}
