package dev.headrace.coordinator.claimed;

import dev.headrace.coordinator.claimed.Requests.Registration;
import dev.headrace.coordinator.claimed.Requests.Start;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the first member fixes.
 *
 * @param topics in order
 * @param emptiedAtMs when the last member left; it counts only while there is none
 */
record Terms(
        List<String> topics,
        @Nullable Integer slots,
        @Nullable Gate gate,
        long emptiedAtMs) {
    /** A coordinated start. It is open once every slot has been filled. */
    record Gate(String sessionKey, OnConflict onConflict, boolean open) {}

    static Terms of(Registration first, long nowMs) {
        Start start = first.start();
        Gate gate = start == null ? null : new Gate(start.sessionKey(), start.onConflict(), false);
        return new Terms(first.topicNames(), first.slots(), gate, nowMs);
    }

    boolean reads(String topic) {
        return Collections.binarySearch(topics, topic) >= 0;
    }

    boolean awaitsSlots() {
        return gate != null && !gate.open();
    }

    Terms opened() {
        Gate shut = Objects.requireNonNull(gate);
        return new Terms(topics, slots, new Gate(shut.sessionKey(), shut.onConflict(), true), emptiedAtMs);
    }

    Terms emptiedAt(long nowMs) {
        return new Terms(topics, slots, gate, nowMs);
    }
}
