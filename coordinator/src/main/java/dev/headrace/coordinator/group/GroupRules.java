package dev.headrace.coordinator.group;

import java.util.Set;

/**
 * What an operator has set for one group, with the cluster's defaults for the rest.
 *
 * @param allowedTopics the names of the topics that it may read; empty for all
 * @param allowedTags those among which a claimed group must choose, for each of its topics; empty if it need not
 * @param minMembers nothing new is assigned while it has fewer
 */
public record GroupRules(
        Timing timing, Set<String> allowedTopics, Set<String> allowedTags, int minMembers, Pause pause) {
    /** The group configs {@code consumer.*.ms}, which server-assigned groups follow. */
    public record Timing(int sessionTimeoutMs, int heartbeatIntervalMs, int assignmentIntervalMs) {}

    /** What the members get no records of: everything, or the topics named. */
    public record Pause(boolean wholeGroup, Set<String> topics) {
        public static final Pause NONE = new Pause(false, Set.of());

        public boolean covers(String topic) {
            return wholeGroup || topics.contains(topic);
        }
    }

    public static GroupRules unrestricted(Timing timing) {
        return new GroupRules(timing, Set.of(), Set.of(), 1, Pause.NONE);
    }

    /** No tags stand for all records. */
    public boolean allowsTags(Set<String> tags) {
        return allowedTags.isEmpty() || (!tags.isEmpty() && allowedTags.containsAll(tags));
    }

    public boolean allows(String topic) {
        return allowedTopics.isEmpty() || allowedTopics.contains(topic);
    }
}
