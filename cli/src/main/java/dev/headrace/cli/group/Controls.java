package dev.headrace.cli.group;

import dev.headrace.cli.terminal.Count;
import dev.headrace.protocol.Text;
import dev.headrace.server.steering.GroupReplies.Pause;
import dev.headrace.server.steering.GroupReplies.Policy;
import java.util.ArrayList;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A group's pause and policy, in words. Topic names need no quoting. */
final class Controls {
    private Controls() {}

    /** For a table. Null if nothing is paused. */
    static @Nullable String brief(Pause pause) {
        if (pause.wholeGroup()) {
            return "(all)";
        }
        return pause.topics().isEmpty() ? null : String.join(",", pause.topics());
    }

    /** For a table. Null if there is none. */
    static @Nullable String brief(Policy policy) {
        var parts = new ArrayList<String>();
        if (!policy.allowedTopics().isEmpty()) {
            parts.add("topics=" + String.join(",", policy.allowedTopics()));
        }
        if (!policy.allowedTags().isEmpty()) {
            parts.add("tags=" + String.join(",", policy.allowedTags()));
        }
        if (policy.minMembers() > 1) {
            parts.add("min-members=" + policy.minMembers());
        }
        return parts.isEmpty() ? null : String.join(";", parts);
    }

    /** Completes "The group is ...". */
    static String phrase(Pause pause) {
        if (pause.wholeGroup()) {
            return "paused";
        }
        return pause.topics().isEmpty() ? "not paused" : "paused on " + String.join(", ", pause.topics());
    }

    /** Completes "The group ...". */
    static String phrase(Policy policy) {
        return "may read "
                + (policy.allowedTopics().isEmpty() ? "any topic" : "only " + String.join(", ", policy.allowedTopics()))
                + (policy.allowedTags().isEmpty()
                        ? ""
                        : ", as a claimed group only with tags among "
                                + policy.allowedTags().stream().map(Text::quote).collect(Collectors.joining(", ")))
                + (policy.minMembers() > 1
                        ? ", and is assigned nothing new until it has " + Count.of(policy.minMembers(), "member")
                        : "");
    }
}
