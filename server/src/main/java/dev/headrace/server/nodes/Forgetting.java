package dev.headrace.server.nodes;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.Departure;
import dev.headrace.cluster.NodeEpoch;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.command.ForgetNodes;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.protocol.Refusal;
import dev.headrace.server.http.Problem;
import dev.headrace.server.report.NodeList;
import dev.headrace.server.report.Reporting;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Takes one request to forget nodes from the check to the report. Any thread may start it; it runs on the reports'. */
record Forgetting(Cluster cluster, Reporting reporting, Auditor by, ForgetNodes command) {
    static final String ACTION = "node.forget";

    private record Transition(ClusterImage before, ClusterImage after) {}

    /** It fails with a {@link Refusal}. */
    CompletableFuture<Forgotten> run() {
        boolean dryRun = by.isDryRun();
        return reporting
                .nodes()
                .thenComposeAsync(
                        rollCall -> {
                            refuseThoseThatAnswer(rollCall);
                            return (dryRun ? rehearse(rollCall) : commit())
                                    .thenApplyAsync(change -> report(change, rollCall, dryRun), reporting.worker());
                        },
                        reporting.worker());
    }

    /** The metadata has a node as dead for as long as it recovers its logs, or cannot reach the controller. */
    private void refuseThoseThatAnswer(NodeList rollCall) {
        for (NodeList.Entry node : rollCall.nodes()) {
            if (node.reachable() && nodeIds().contains(node.id())) {
                by.refused(deed(), ForgetNodes.alive(node.id())).require();
            }
        }
    }

    private CompletableFuture<Transition> rehearse(NodeList rollCall) {
        if (!rollCall.quorum()) {
            throw new Problem(
                    HttpResponseStatus.SERVICE_UNAVAILABLE,
                    "NO_QUORUM",
                    "Without a quorum there is no telling what would change, and nothing was changed. Start the nodes"
                            + " that are down; if a majority is lost for good, see 'headrace cluster recover --help'.");
        }
        ClusterImage before = cluster.image();
        Command.Applied<Outcome> applied = command.applyTo(before);
        applied.reply().require();
        return CompletableFuture.completedFuture(new Transition(before, applied.image()));
    }

    /** Other commands may come just before or after this one, so the report is of the step in which the nodes went. */
    private CompletableFuture<Transition> commit() {
        var seen = new AtomicReference<@Nullable Transition>();
        Cluster.Subscription watch = cluster.subscribe((before, after) -> {
            if (nodeIds().stream().anyMatch(id -> before.node(id) != null && isOurs(after.departure(id)))) {
                seen.set(new Transition(before, after));
            }
        });
        return by.carryOut(deed(), image -> command)
                .handleAsync(
                        (outcome, failure) -> {
                            watch.close();
                            explained(failure == null ? outcome : Outcome.of(failure))
                                    .require();
                            Transition change = seen.get();
                            ClusterImage now = cluster.image();
                            return change == null ? new Transition(now, now) : change;
                        },
                        reporting.worker());
    }

    private boolean isOurs(@Nullable Departure departure) {
        return departure != null
                && departure.reason() == Departure.Reason.FORGOTTEN
                && departure.atMs() == command.atMs();
    }

    private static Outcome explained(Outcome outcome) {
        return outcome.error() == Errors.REQUEST_TIMED_OUT
                ? new Outcome(
                        outcome.error(), "The outcome is unknown. " + outcome.message() + "; repeating this is safe")
                : outcome;
    }

    private Forgotten report(Transition change, NodeList rollCall, boolean dryRun) {
        Set<Integer> voters = rollCall.nodes().stream()
                .filter(NodeList.Entry::voter)
                .map(NodeList.Entry::id)
                .collect(Collectors.toSet());
        return Forgotten.between(change.before(), change.after(), nodeIds(), voters, dryRun);
    }

    private Deed deed() {
        String waived = (command.force() ? "--force " : "") + (command.acceptDataLoss() ? "--accept-data-loss" : "");
        return new Deed(ACTION, Selection.describe(nodeIds()), waived.strip());
    }

    private List<Integer> nodeIds() {
        return command.nodes().stream().map(NodeEpoch::nodeId).toList();
    }
}
