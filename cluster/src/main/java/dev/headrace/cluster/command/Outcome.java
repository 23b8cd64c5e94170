package dev.headrace.cluster.command;

import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.concurrent.CompletionException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Whether a change was made and, if not, why. */
public record Outcome(Errors error, @Nullable String message) {
    public static final Outcome DONE = new Outcome(Errors.NONE, null);

    /** What the command was decided on has changed since, so it did nothing. Deciding again is the remedy. */
    public static final Outcome STALE =
            new Outcome(Errors.INVALID_UPDATE_VERSION, "Another change got there first; try again");

    /** The outcome for a {@link Refusal}, also one from a failed future. Anything else is a bug and is thrown on. */
    public static Outcome of(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause instanceof Refusal refusal) {
            return new Outcome(refusal.error(), refusal.getMessage());
        }
        throw new CompletionException(cause);
    }

    public static Outcome unknownTopic(String name) {
        return new Outcome(Errors.UNKNOWN_TOPIC_OR_PARTITION, "There is no topic " + Text.quote(name));
    }

    public static Outcome unknownTopic(Uuid id) {
        return new Outcome(Errors.UNKNOWN_TOPIC_ID, "There is no topic with the id " + id);
    }

    public boolean isDone() {
        return error == Errors.NONE;
    }

    /** Throws a {@link Refusal} unless the change was made. */
    public void require() {
        if (!isDone()) {
            throw new Refusal(error, message == null ? error.message() : message);
        }
    }
}
