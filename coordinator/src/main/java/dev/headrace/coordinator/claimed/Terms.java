package dev.headrace.coordinator.claimed;

import dev.headrace.coordinator.claimed.Requests.Registration;
import dev.headrace.coordinator.claimed.Requests.Start;
import dev.headrace.coordinator.group.GroupRules;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the first member fixes.
 *
 * @param topics in order
 * @param views by topic, for those that are read with tags
 * @param emptiedAtMs when the last member left; it counts only while there is none
 */
record Terms(
        List<String> topics,
        Map<String, TagView> views,
        @Nullable Integer slots,
        @Nullable Gate gate,
        long emptiedAtMs) {
    /** A coordinated start. It is open once every slot has been filled. */
    record Gate(String sessionKey, OnConflict onConflict, boolean open) {}

    static Terms of(Registration first, Map<String, TagView> views, long nowMs) {
        Start start = first.start();
        Gate gate = start == null ? null : new Gate(start.sessionKey(), start.onConflict(), false);
        return new Terms(first.topicNames(), views, first.slots(), gate, nowMs);
    }

    boolean reads(String topic) {
        return Collections.binarySearch(topics, topic) >= 0;
    }

    /** Empty if all its records are read. */
    Set<String> tagsOf(String topic) {
        TagView view = views.get(topic);
        return view == null ? Set.of() : view.tags();
    }

    boolean isAllowed(String topic, GroupRules rules) {
        return rules.allows(topic) && rules.allowsTags(tagsOf(topic));
    }

    boolean awaitsSlots() {
        return gate != null && !gate.open();
    }

    Terms opened() {
        Gate shut = Objects.requireNonNull(gate);
        return new Terms(topics, views, slots, new Gate(shut.sessionKey(), shut.onConflict(), true), emptiedAtMs);
    }

    Terms emptiedAt(long nowMs) {
        return new Terms(topics, views, slots, gate, nowMs);
    }
}
