package dev.headrace.coordinator.claimed;

import dev.headrace.cluster.settings.Tags;
import dev.headrace.protocol.Refusal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What members send. The names are those of the JSON, and each refuses what is wrong whatever the group. */
public final class Requests {
    private Requests() {}

    /** A topic that the group reads: all its records, or those that have one of these tags. */
    public record Subscription(String name, @Nullable List<String> tags) {
        public Subscription {
            if (tags != null) {
                try {
                    Tags.check(tags);
                } catch (Refusal refusal) {
                    require(false, "topics.tags", "is wrong. " + refusal.getMessage());
                }
            }
        }
    }

    /** What a member wants the group to be, and its place in it. */
    public record Registration(
            List<Subscription> topics,
            @Nullable Integer slots,
            @Nullable Integer slot,
            @Nullable Integer sessionTimeoutMs,
            @Nullable Start start) {
        public Registration {
            require(
                    !topics.isEmpty() && topics.size() <= Limits.MAX_TOPICS,
                    "topics",
                    "must name from 1 to " + Limits.MAX_TOPICS + " topics");
            require(
                    topics.stream().map(Subscription::name).distinct().count() == topics.size(),
                    "topics",
                    "must name each topic once");
            require(
                    topics.stream().filter(topic -> topic.tags() != null).count() <= Limits.MAX_TAGGED_TOPICS,
                    "topics",
                    "may give tags for at most " + Limits.MAX_TAGGED_TOPICS + " topics");
            require(
                    slots == null || (slots >= 1 && slots <= Limits.MAX_MEMBERS),
                    "slots",
                    "must be from 1 to " + Limits.MAX_MEMBERS);
            if (slots == null) {
                require(slot == null && start == null, "slots", "is missing, and 'slot' and 'start' need it. Add it");
            } else if (slot != null) {
                require(slot >= 0 && slot < slots, "slot", "is " + slot + ", but must be from 0 to " + (slots - 1));
            }
        }

        List<String> topicNames() {
            return topics.stream().map(Subscription::name).sorted().toList();
        }

        /** Of the topics that have any, in order. */
        Map<String, Set<String>> tagsByTopic() {
            var tagged = new TreeMap<String, Set<String>>();
            for (Subscription topic : topics) {
                if (topic.tags() != null) {
                    tagged.put(topic.name(), new TreeSet<>(topic.tags()));
                }
            }
            return tagged;
        }

        List<StartOffset> startOffsets() {
            return start == null ? List.of() : start.offsets();
        }
    }

    /** A member's part in a coordinated start. */
    public record Start(String sessionKey, List<StartOffset> offsets, OnConflict onConflict) {
        public Start {
            require(Limits.isName(sessionKey), "start.sessionKey", "must be " + Limits.NAME_RULE);
            long partitions = offsets.stream()
                    .map(each -> new TopicPartition(each.topic(), each.partition()))
                    .distinct()
                    .count();
            require(partitions == offsets.size(), "start.offsets", "must name each partition once");
            require(offsets.stream().allMatch(each -> each.offset() >= 0), "start.offsets", "has a negative offset");
        }
    }

    /** Where a checkpoint has a partition. */
    public record StartOffset(String topic, int partition, long offset) {}

    /** A sign of life, with what the member knows and has done. */
    public record Heartbeat(
            @Nullable Long session,
            @Nullable String partitionsVersion,
            @Nullable String nodesVersion,
            @Nullable String flowRulesVersion,
            @Nullable List<Long> acknowledge,
            @Nullable Integer waitMs) {
        public Heartbeat {
            require(waitMs == null || waitMs >= 0, "waitMs", "must not be negative");
        }

        boolean mayWait() {
            return waitMs != null && waitMs > 0;
        }

        Heartbeat withoutWait() {
            return new Heartbeat(session, partitionsVersion, nodesVersion, flowRulesVersion, acknowledge, 0);
        }
    }

    /** A member's bid for a partition. */
    public record ClaimRequest(String member, @Nullable Long offset) {
        public ClaimRequest {
            require(offset == null || offset >= 0, "offset", "must not be negative");
        }
    }

    /** The next offset that a holder will read. */
    public record Commit(String member, long token, long offset) {
        public Commit {
            require(offset >= 0, "offset", "must not be negative");
        }
    }

    private static void require(boolean met, String field, String otherwise) {
        if (!met) {
            throw ClaimRefusal.invalid("INVALID_REQUEST", "The field '" + field + "' " + otherwise + ".")
                    .with("field", field);
        }
    }
}
