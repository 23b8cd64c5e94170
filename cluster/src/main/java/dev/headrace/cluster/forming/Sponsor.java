package dev.headrace.cluster.forming;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.command.AdmitNode;
import dev.headrace.cluster.command.Audited;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.protocol.Text;
import dev.headrace.protocol.peer.Peers;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Has newcomers admitted; any member can. It calls each back first, so that no id goes to a node that the cluster could
 * not reach, or that claims another's address. A newcomer asks until it has its answer, and every step is safe to
 * repeat, here or on another member. The forming service's thread owns it.
 */
final class Sponsor {
    /** Further newcomers wait. */
    private static final int MAX_ATTEMPTS = 64;

    private static final long FORGET_AFTER_MS = 10_000;

    private static final class Attempt {
        Verdict verdict = new Verdict.Pending("it is calling this node back");
        boolean busy;
        long askedAtMs;
    }

    private final Candidate self;
    private final Peers peers;
    private final Map<Uuid, Attempt> byRun = new HashMap<>();

    Sponsor(Candidate self, Peers peers) {
        this.self = self;
        this.peers = peers;
    }

    /** For a node that the image does not show: starts the next step, and tells how far things have come. */
    Verdict consider(Candidate newcomer, Cluster cluster) {
        var command =
                new AdmitNode(newcomer.directoryId(), newcomer.rack(), newcomer.addresses(), newcomer.formatLevels());
        Verdict.Refused refused = check(newcomer, command, cluster.image());
        if (refused != null) {
            return refused;
        }
        long nowMs = peers.loop().monotonicMs();
        byRun.values().removeIf(attempt -> !attempt.busy && nowMs - attempt.askedAtMs > FORGET_AFTER_MS);
        if (byRun.size() >= MAX_ATTEMPTS && !byRun.containsKey(newcomer.runId())) {
            return new Verdict.Pending(MAX_ATTEMPTS + " other nodes are joining through it");
        }
        Attempt attempt = byRun.computeIfAbsent(newcomer.runId(), run -> new Attempt());
        attempt.askedAtMs = nowMs;
        if (!attempt.busy && !(attempt.verdict instanceof Verdict.Refused)) {
            attempt.busy = true;
            Question.ask(peers, newcomer.addresses().peer(), new Call(self, new Call.Asking()), reply -> {
                Verdict obstacle = obstacle(newcomer, reply, command, cluster.image());
                if (obstacle == null) {
                    submit(command, cluster, attempt);
                } else {
                    attempt.verdict = obstacle;
                    attempt.busy = false;
                }
            });
        }
        return attempt.verdict;
    }

    private static Verdict.@Nullable Refused check(Candidate newcomer, AdmitNode command, ClusterImage image) {
        String name = newcomer.terms().clusterName();
        if (!name.equals(image.clusterName())) {
            return new Verdict.Refused("--cluster-name is " + Text.quote(image.clusterName()) + " in the cluster and "
                    + Text.quote(name) + " on this node; give the cluster's, or check the address");
        }
        if (newcomer.addresses().raft().port() == 0) {
            return new Verdict.Refused("The other nodes must know this one's Raft port; give --raft-port a number");
        }
        return objection(command.applyTo(image).reply()) instanceof Verdict.Refused refused ? refused : null;
    }

    private static @Nullable Verdict obstacle(
            Candidate newcomer, Question.Reply reply, AdmitNode command, ClusterImage image) {
        Endpoint address = newcomer.addresses().peer();
        Introduction answer = reply.answer();
        if (answer == null) {
            return new Verdict.Pending("it cannot reach this node at " + address + ": " + reply.silence()
                    + "; check --bind and --peer-advertise");
        }
        if (!answer.candidate().runId().equals(newcomer.runId())) {
            ClusterNode holder = image.nodeWithDirectory(answer.directoryId());
            return new Verdict.Refused("This node's peer address, " + address + ", is that of "
                    + (holder == null ? "another node" : "node " + holder.id())
                    + ", which is running. Give this node its own with --peer-advertise, or stop that one first");
        }
        // Trying it out keeps a newcomer that must wait from filling the log.
        return objection(command.applyTo(image).reply());
    }

    private void submit(AdmitNode command, Cluster cluster, Attempt attempt) {
        attempt.verdict = new Verdict.Pending("it is waiting for the controller, which needs a majority of the voters");
        // After a failure the outcome is unknown, and the next question repeats the command.
        var deed = new Deed("node.join", "", describe(command, cluster.image()));
        var unused = cluster.submit(Audited.bySystem(command, peers.loop().wallClockMs(), deed))
                .whenCompleteAsync((outcome, failure) -> attempt.busy = false, peers.loop());
    }

    private static String describe(AdmitNode command, ClusterImage image) {
        return "at " + command.addresses().peer() + ", directory " + command.directoryId()
                + command.atThisAddress(image).stream()
                        .map(dead -> ", in place of node " + dead.id())
                        .collect(Collectors.joining());
    }

    private static @Nullable Verdict objection(Outcome outcome) {
        if (outcome.isDone()) {
            return null;
        }
        String why = String.valueOf(outcome.message());
        return outcome.error() == Errors.DUPLICATE_BROKER_REGISTRATION
                ? new Verdict.Pending(why)
                : new Verdict.Refused(why);
    }
}
