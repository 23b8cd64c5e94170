package dev.headrace.replication.simulation;

import dev.headrace.cluster.Topic;
import java.util.List;
import java.util.Map;

/** The settings that a simulated topic may have. Their times are short, so that a run sees them at work. */
@SuppressWarnings("ImmutableEnumChecker") // The settings come from Map.of.
enum TopicKind {
    PLAIN(Map.of()),
    EXPIRING(Map.of("retention.ms", "3000")),
    COMPACTED(Map.of("cleanup.policy", "compact", "delete.retention.ms", "500", "min.cleanable.dirty.ratio", "0.1")),
    PAGE_CACHE(Map.of("durability", "page-cache")),
    PAGE_CACHE_EXPIRING(Map.of("durability", "page-cache", "retention.ms", "3000")),
    ACCOUNTS(PLAIN.settings),
    COMPACTED_ACCOUNTS(COMPACTED.settings),
    TRANSACTIONS(Map.of("cleanup.policy", "compact", "min.cleanable.dirty.ratio", "0.1")),
    OFFSETS(TRANSACTIONS.settings);

    /** Those of the workload that has no transactions. */
    static final List<TopicKind> ORDINARY = List.of(PLAIN, EXPIRING, COMPACTED, PAGE_CACHE, PAGE_CACHE_EXPIRING);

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
        return settings.containsKey("cleanup.policy");
    }

    /** Null unless it is a coordinator's topic. */
    String internalName() {
        return switch (this) {
            case TRANSACTIONS -> Topic.TRANSACTIONS;
            case OFFSETS -> Topic.OFFSETS;
            default -> null;
        };
    }
}
