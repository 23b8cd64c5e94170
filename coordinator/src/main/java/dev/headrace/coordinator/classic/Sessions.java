package dev.headrace.coordinator.classic;

import dev.headrace.coordinator.runtime.Alarm;
import dev.headrace.coordinator.runtime.Effects;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** A deadline for each of a set of member ids. An id is in the set until its deadline passes or it is removed. */
final class Sessions {
    private final Effects<?> effects;
    private final Consumer<String> onExpiry;
    private final Map<String, Alarm> alarms = new HashMap<>();

    Sessions(Effects<?> effects, Consumer<String> onExpiry) {
        this.effects = effects;
        this.onExpiry = onExpiry;
    }

    void renew(String memberId, int timeoutMs) {
        alarms.computeIfAbsent(memberId, id -> effects.alarm(() -> expire(id))).ringIn(timeoutMs);
    }

    /** Returns whether the id was there. */
    boolean remove(String memberId) {
        Alarm alarm = alarms.remove(memberId);
        if (alarm != null) {
            alarm.cancel();
        }
        return alarm != null;
    }

    void clear() {
        alarms.values().forEach(Alarm::cancel);
        alarms.clear();
    }

    boolean contains(String memberId) {
        return alarms.containsKey(memberId);
    }

    int size() {
        return alarms.size();
    }

    private void expire(String memberId) {
        alarms.remove(memberId);
        onExpiry.accept(memberId);
    }
}
