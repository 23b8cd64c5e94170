package dev.headrace.server.steering;

import dev.headrace.server.http.Problem;
import dev.headrace.server.http.Word;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The bodies of the calls that steer a group. With {@code cluster}, a cluster of another name refuses the call. */
public final class GroupRequests {
    /** Where a seek goes. */
    public enum Position implements Word {
        EARLIEST,
        LATEST,
        OFFSET,
        TIME
    }

    /** Without topics, it moves all that the group holds or has offsets for. */
    public record Seek(
            Position to,
            @Nullable Long offset,
            @Nullable Long timeMs,
            @Nullable List<String> topics,
            boolean dryRun,
            @Nullable String cluster) {
        public Seek {
            checkNumber("offset", offset, to == Position.OFFSET, "offset");
            checkNumber("timeMs", timeMs, to == Position.TIME, "time");
            checkNotEmpty(topics);
        }

        private static void checkNumber(String field, @Nullable Long value, boolean wanted, String position) {
            if ((value != null) != wanted) {
                throw wrong(field, "must be given if 'to' is '" + position + "', and only then");
            }
            if (value != null && value < 0) {
                throw wrong(field, "must not be negative");
            }
        }
    }

    /** A pause or a resumption. Without topics, it is of the whole group. */
    public record Pause(
            @Nullable List<String> topics,
            boolean dryRun,
            @Nullable String cluster) {
        public Pause {
            checkNotEmpty(topics);
        }
    }

    /** A part that is left out stays as it is. An empty list allows all. */
    public record Policy(
            @Nullable List<String> allowedTopics,
            @Nullable List<String> allowedTags,
            @Nullable Integer minMembers,
            boolean dryRun,
            @Nullable String cluster) {}

    private GroupRequests() {}

    static Set<String> named(@Nullable List<String> topics) {
        return topics == null ? Set.of() : Set.copyOf(topics);
    }

    /** A program whose filter matched nothing must not hit everything. */
    private static void checkNotEmpty(@Nullable List<String> topics) {
        if (topics != null && topics.isEmpty()) {
            throw wrong("topics", "is empty. Leave it out to mean all of the group's topics");
        }
    }

    private static Problem wrong(String field, String what) {
        return Problem.badRequest("The field '" + field + "' " + what + ".").with("field", field);
    }
}
