package dev.headrace.coordinator.consumer;

import com.google.re2j.Pattern;
import dev.headrace.coordinator.group.BoundedRegex;
import dev.headrace.coordinator.group.ClusterView.KnownTopic;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Subscriptions by regular expression. None of this may run on the coordinator's thread. */
final class TopicRegex {
    private TopicRegex() {}

    static void check(String regex) {
        if (BoundedRegex.goesBeyondAscii(regex)) {
            throw BoundedRegex.invalid(
                    "has \\x{...} or a character outside ASCII, which no topic's name has. Remove it.");
        }
        BoundedRegex.compile(regex);
    }

    /** The names that the expression matches as a whole. */
    static Set<String> matches(String regex, List<KnownTopic> topics) {
        Pattern pattern = Pattern.compile(regex);
        return topics.stream().map(KnownTopic::name).filter(pattern::matches).collect(Collectors.toUnmodifiableSet());
    }
}
