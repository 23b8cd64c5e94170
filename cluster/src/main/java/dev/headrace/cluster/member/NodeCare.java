package dev.headrace.cluster.member;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.Holdings;
import dev.headrace.cluster.MetadataLog;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.Standing;
import dev.headrace.cluster.command.Audited;
import dev.headrace.cluster.command.HealNodes;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.cluster.command.RecordLastSeen;
import dev.headrace.cluster.command.RetireNode;
import dev.headrace.cluster.settings.ClusterSettings;
import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.Text;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The controller's next step for nodes that are dead or leaving, one command at a time. Moving their leaderships,
 * replicas and votes is left to others. The control loop owns it.
 */
final class NodeCare {
    private static final Logger LOG = LoggerFactory.getLogger(NodeCare.class);

    /** A new controller heals nothing sooner: the whole cluster may have been off, and the others still be starting. */
    static final long GRACE_MS = 60_000;

    /** Partitions are looked through at most this often, since there may be a million. */
    static final long SCAN_MS = 500;

    /** With a deed, it is news: it goes into the audit log, and this node's log. */
    private record Step(Command<Outcome> command, @Nullable Deed deed) {}

    private final MetadataLog log;
    private final Scheduler loop;
    private final IntFunction<OptionalLong> heardAtMs;
    private final long inOfficeSinceMs;

    /** The dead nodes of which the log has said that they wait for approval. */
    private final Set<Integer> announced = new HashSet<>();

    private long nextScanMs = Long.MIN_VALUE;
    private boolean busy;

    /** The function says when this controller last heard a node, by the monotonic clock. */
    NodeCare(MetadataLog log, Scheduler loop, IntFunction<OptionalLong> heardAtMs) {
        this.log = log;
        this.loop = loop;
        this.heardAtMs = heardAtMs;
        inOfficeSinceMs = loop.monotonicMs();
    }

    void tick() {
        if (busy) {
            return;
        }
        ClusterImage image = log.image();
        announced.removeIf(nodeId -> image.standing(nodeId).lastSeenAtMs() == 0);
        Step step = null;
        for (ClusterNode node : image.nodes()) {
            if (step == null && node.isDead()) {
                step = forDead(node, image);
            }
        }
        if (step == null && loop.monotonicMs() >= nextScanMs) {
            step = forThoseEmptied(image);
        }
        if (step != null) {
            take(step);
        }
    }

    private @Nullable Step forDead(ClusterNode node, ClusterImage image) {
        Standing standing = image.standing(node.id());
        if (standing.lastSeenAtMs() == 0) {
            long nowMs = loop.monotonicMs();
            long silentMs = nowMs - heardAtMs.apply(node.id()).orElse(nowMs);
            return new Step(new RecordLastSeen(NodeEpoch.of(node), Math.max(1, loop.wallClockMs() - silentMs)), null);
        }
        long afterMs = image.settings().get(ClusterSettings.NODE_HEAL_AFTER_MS);
        long deadMs = loop.wallClockMs() - standing.lastSeenAtMs();
        if (standing.healing()
                || standing.drain() == Standing.Drain.OPERATOR
                || afterMs < 0
                || deadMs < afterMs
                || loop.monotonicMs() - inOfficeSinceMs < Math.min(afterMs, GRACE_MS)) {
            return null;
        }
        if (HealNodes.needsApproval(node, image)) {
            if (announced.add(node.id())) {
                LOG.warn(
                        "Node {} is not healed, because all of rack {} is down; 'headrace node heal' approves it",
                        node.id(),
                        Text.quote(node.rack()));
            }
            return null;
        }
        return new Step(
                new HealNodes(List.of(NodeEpoch.of(node)), false),
                new Deed(
                        "node.heal",
                        "node " + node.id(),
                        "dead for " + deadMs / 1000 + " s, so its replicas are rebuilt elsewhere"));
    }

    private @Nullable Step forThoseEmptied(ClusterImage image) {
        if (image.nodes().stream().noneMatch(node -> RetireNode.awaits(image.standing(node.id())))) {
            return null;
        }
        nextScanMs = loop.monotonicMs() + SCAN_MS;
        Holdings holdings = Holdings.of(image);
        for (ClusterNode node : image.nodes()) {
            // A live voter gives up its vote while it is still a member, so that the majority never rests on less.
            if (RetireNode.awaits(image.standing(node.id()))
                    && holdings.replicas(node.id()) == 0
                    && (node.isDead() || !log.voters().contains(node.id()))) {
                return new Step(
                        new RetireNode(NodeEpoch.of(node), loop.wallClockMs()),
                        new Deed(
                                "node.retire",
                                "node " + node.id(),
                                "holds nothing any more, and has left the cluster"));
            }
        }
        return null;
    }

    private void take(Step step) {
        busy = true;
        Deed deed = step.deed();
        var unused = log.append(
                        deed == null ? step.command() : Audited.bySystem(step.command(), loop.wallClockMs(), deed))
                .whenCompleteAsync(
                        (committed, failure) -> {
                            // Whatever the outcome, the next step starts from the image.
                            busy = false;
                            if (committed != null && committed.reply().isDone() && deed != null) {
                                LOG.info("{} of {}: {}", deed.action(), deed.target(), deed.detail());
                            }
                        },
                        loop);
    }
}
