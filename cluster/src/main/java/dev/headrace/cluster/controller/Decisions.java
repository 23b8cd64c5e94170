package dev.headrace.cluster.controller;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.protocol.Refusal;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;

/** Takes a decision through to its outcome. */
final class Decisions {
    /** Each lost attempt means that another change succeeded, so only this many at once on one thing reach the limit. */
    private static final int MAX_ATTEMPTS = 100;

    private Decisions() {}

    /**
     * Decides on the current image and commits, and decides again if another change got in between.
     *
     * @param decide may throw a {@link Refusal}, which becomes the outcome
     * @param dryRun stops before the commit, with the outcome that there would have been
     */
    static CompletableFuture<Outcome> carryOut(
            Cluster cluster, boolean dryRun, Function<ClusterImage, Command<Outcome>> decide) {
        return attempt(cluster, dryRun, decide, MAX_ATTEMPTS).exceptionally(Outcome::of);
    }

    private static CompletableFuture<Outcome> attempt(
            Cluster cluster, boolean dryRun, Function<ClusterImage, Command<Outcome>> decide, int attemptsLeft) {
        if (attemptsLeft == 0) {
            return CompletableFuture.completedFuture(
                    new Outcome(Errors.REQUEST_TIMED_OUT, "Other changes kept getting there first; try again"));
        }
        ClusterImage image = cluster.image();
        Command<Outcome> command;
        try {
            command = decide.apply(image);
        } catch (Refusal refusal) {
            return CompletableFuture.failedFuture(refusal);
        }
        if (dryRun) {
            return CompletableFuture.completedFuture(command.applyTo(image).reply());
        }
        return cluster.submit(command)
                .thenCompose(outcome -> outcome.equals(Outcome.STALE)
                        ? attempt(cluster, false, decide, attemptsLeft - 1)
                        : CompletableFuture.completedFuture(outcome));
    }
}
