package dev.headrace.cluster.audit;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headrace.cluster.Actor;
import dev.headrace.cluster.AuditEntry;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Command;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.command.Outcome;
import dev.headrace.protocol.Refusal;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;

/**
 * Makes the administrative changes of one request in its caller's name, and records what became of them. In a dry run
 * commands are only tried on this node's image. Any thread may call it, and nothing blocks.
 */
public final class Auditor {
    /** Each lost attempt means that another change succeeded, so only this many at once on one thing reach the limit. */
    private static final int MAX_ATTEMPTS = 100;

    private static final Outcome CONTENDED =
            new Outcome(Errors.REQUEST_TIMED_OUT, "Other changes kept getting there first; try again");

    /** What became of a change outside the metadata. */
    public record Result(Deed deed, short errorCode) {}

    private final Audit audit;
    private final Actor actor;
    private final boolean dryRun;
    private volatile boolean refusedAny;

    Auditor(Audit audit, Actor actor, boolean dryRun) {
        this.audit = audit;
        this.actor = actor;
        this.dryRun = dryRun;
    }

    public ClusterImage image() {
        return audit.cluster().image();
    }

    public String principal() {
        return actor.principal();
    }

    public boolean isDryRun() {
        return dryRun;
    }

    /** Whether a refusal has been recorded, or in a dry run would have been. */
    public boolean hasRefused() {
        return refusedAny;
    }

    /**
     * Decides on the current image and commits, and decides again if another change got in between. The change and its
     * entry are one command; a refusal is recorded soon after.
     *
     * @param decide may throw a {@link Refusal}, which becomes the outcome
     */
    public CompletableFuture<Outcome> carryOut(Deed deed, Function<ClusterImage, Command<Outcome>> decide) {
        return carryOut(List.of(deed), decide);
    }

    /** The same, for one change that takes several entries to tell. A refusal is recorded for the first. */
    public CompletableFuture<Outcome> carryOut(List<Deed> deeds, Function<ClusterImage, Command<Outcome>> decide) {
        Deed deed = deeds.get(0);
        return attempt(deeds, decide, MAX_ATTEMPTS)
                .thenApply(outcome -> refused(deed, outcome))
                .exceptionally(failure -> {
                    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
                    return Outcome.of(cause instanceof Refusal refusal ? refused(deed, refusal) : failure);
                });
    }

    /**
     * Commits a command that has an outcome for each deed, with the entries of those that are done. The others are
     * recorded as refused, except the {@link Outcome#STALE} ones, which the caller decides again.
     */
    public CompletableFuture<List<Outcome>> submit(List<Deed> deeds, Command<List<Outcome>> command) {
        // A client that keeps trying what cannot be done must not cost a commit each time.
        List<Outcome> trial = command.applyTo(image()).reply();
        boolean hopeless = trial.stream().noneMatch(outcome -> outcome.isDone() || outcome.equals(Outcome.STALE));
        return (dryRun || hopeless ? completedFuture(trial) : audit.submit(actor, deeds, command))
                .exceptionally(failure -> Collections.nCopies(deeds.size(), Outcome.of(failure)))
                .thenApply(outcomes -> {
                    for (int i = 0; i < deeds.size(); i++) {
                        if (!outcomes.get(i).equals(Outcome.STALE)) {
                            refused(deeds.get(i), outcomes.get(i));
                        }
                    }
                    return outcomes;
                });
    }

    /**
     * Records changes that have been made outside the metadata, such as to records or groups. The future is for the
     * reply to wait on: it completes when the entries are committed or, without a quorum, soon all the same.
     */
    public CompletableFuture<Void> made(List<Deed> deeds) {
        if (dryRun || deeds.isEmpty()) {
            return CompletableFuture.allOf();
        }
        return audit.backlog()
                .addChanges(Deed.merged(deeds).stream()
                        .map(deed -> AuditEntry.done(audit.nowMs(), actor, deed))
                        .toList());
    }

    /** Records each deed as made or as refused, by the error code of its part of a Kafka reply. See {@link #made}. */
    public CompletableFuture<Void> record(List<Result> results) {
        results.forEach(result -> refused(result.deed(), new Outcome(Errors.forCode(result.errorCode()), null)));
        return made(results.stream()
                .filter(result -> result.errorCode() == Errors.NONE.code())
                .map(Result::deed)
                .toList());
    }

    /** Records the outcome unless it is done, for a change that got no further than its checks. Gives it back. */
    public Outcome refused(Deed deed, Outcome outcome) {
        if (!outcome.isDone()) {
            Errors error = outcome.error();
            recordRefusal(deed, error.name(), Objects.requireNonNullElse(outcome.message(), error.message()));
        }
        return outcome;
    }

    /** The same for a refusal, which is given back to be thrown. */
    public <T extends Refusal> T refused(Deed deed, T refusal) {
        recordRefusal(deed, refusal.code(), refusal.getMessage());
        return refusal;
    }

    private void recordRefusal(Deed deed, String code, String message) {
        refusedAny = true;
        if (!dryRun) {
            audit.backlog().addRefusal(AuditEntry.refused(audit.nowMs(), actor, deed, code, message));
        }
    }

    private CompletableFuture<Outcome> attempt(
            List<Deed> deeds, Function<ClusterImage, Command<Outcome>> decide, int attemptsLeft) {
        if (attemptsLeft == 0) {
            return completedFuture(CONTENDED);
        }
        return completedFuture(image())
                .thenCompose(image -> commit(deeds, decide.apply(image)))
                .thenCompose(outcome -> outcome.equals(Outcome.STALE)
                        ? attempt(deeds, decide, attemptsLeft - 1)
                        : completedFuture(outcome));
    }

    private CompletableFuture<Outcome> commit(List<Deed> deeds, Command<Outcome> command) {
        return dryRun ? completedFuture(command.applyTo(image()).reply()) : audit.submit(actor, deeds, command);
    }
}
