package dev.headrace.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What operators have set for one consumer group, which need not exist. Topics go by name, so all of it holds for a
 * topic that is created later or again.
 *
 * @param overrides Kafka's group configs, as text; {@link ClusterImage#settingsOf(GroupControls)} has those in force
 */
public record GroupControls(String groupId, Map<String, String> overrides, Policy policy, Pause pause) {
    private static final int OVERHEAD_BYTES_PER_TEXT = 16;

    /**
     * What a group may do.
     *
     * @param allowedTopics empty for all
     * @param allowedTags empty for all records; otherwise it may read only those that have one of these tags
     * @param minMembers nothing new is assigned while it has fewer
     */
    public record Policy(Set<String> allowedTopics, Set<String> allowedTags, int minMembers) {
        public static final Policy NONE = new Policy(Set.of(), Set.of(), 1);

        public Policy {
            allowedTopics = Collections.unmodifiableSortedSet(new TreeSet<>(allowedTopics));
            allowedTags = Collections.unmodifiableSortedSet(new TreeSet<>(allowedTags));
        }
    }

    /** What the members get no records of: everything, or the topics named. */
    public record Pause(boolean wholeGroup, Set<String> topics) {
        public static final Pause NONE = new Pause(false, Set.of());
        public static final Pause ALL = new Pause(true, Set.of());

        public Pause {
            topics = Collections.unmodifiableSortedSet(new TreeSet<>(topics));
        }

        public boolean covers(String topic) {
            return wholeGroup || topics.contains(topic);
        }
    }

    public GroupControls {
        overrides = Collections.unmodifiableSortedMap(new TreeMap<>(overrides));
    }

    public static GroupControls none(String groupId) {
        return new GroupControls(groupId, Map.of(), Policy.NONE, Pause.NONE);
    }

    public boolean isEmpty() {
        return overrides.isEmpty() && policy.equals(Policy.NONE) && !isPaused();
    }

    /** Wholly or in part. */
    public boolean isPaused() {
        return !pause.equals(Pause.NONE);
    }

    public GroupControls withOverrides(Map<String, String> next) {
        return new GroupControls(groupId, next, policy, pause);
    }

    public GroupControls withPolicy(Policy next) {
        return new GroupControls(groupId, overrides, next, pause);
    }

    public GroupControls withPause(Pause next) {
        return new GroupControls(groupId, overrides, policy, next);
    }

    /** What it counts towards the limit of {@link GroupControlTable}. Commands depend on it, so it never changes. */
    int sizeBytes() {
        if (isEmpty()) {
            return 0;
        }
        return Stream.of(
                        Set.of(groupId),
                        overrides.keySet(),
                        overrides.values(),
                        policy.allowedTopics,
                        policy.allowedTags,
                        pause.topics)
                .flatMap(texts -> texts.stream())
                .mapToInt(text -> OVERHEAD_BYTES_PER_TEXT + text.getBytes(UTF_8).length)
                .sum();
    }
}
