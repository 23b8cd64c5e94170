package dev.headrace.replication.simulation;

import java.util.Map;

/** The settings that a simulated topic may have. Their times are short, so that a run sees them at work. */
@SuppressWarnings("ImmutableEnumChecker") // The settings come from Map.of.
enum TopicKind {
    PLAIN(Map.of()),
    EXPIRING(Map.of("retention.ms", "3000")),
    COMPACTED(Map.of("cleanup.policy", "compact", "delete.retention.ms", "500", "min.cleanable.dirty.ratio", "0.1")),
    PAGE_CACHE(Map.of("durability", "page-cache")),
    PAGE_CACHE_EXPIRING(Map.of("durability", "page-cache", "retention.ms", "3000"));

    final Map<String, String> settings;

    TopicKind(Map<String, String> settings) {
        this.settings = settings;
    }

    boolean syncs() {
        return !settings.containsKey("durability");
    }

    boolean expires() {
        return settings.containsKey("retention.ms");
    }

    boolean compacts() {
        return this == COMPACTED;
    }
}
