package dev.headrace.coordinator.group;

import dev.headrace.coordinator.runtime.Alarm;
import dev.headrace.coordinator.runtime.Effects;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** A deadline for each of a set of member ids. An id is in the set until its deadline passes or it is removed. */
public final class Sessions {
    private final Effects<?> effects;
    private final Consumer<String> onExpiry;
    private final Map<String, Alarm> alarms = new HashMap<>();

    public Sessions(Effects<?> effects, Consumer<String> onExpiry) {
        this.effects = effects;
        this.onExpiry = onExpiry;
    }

    public void renew(String memberId, int timeoutMs) {
        alarms.computeIfAbsent(memberId, id -> effects.alarm(() -> expire(id))).ringIn(timeoutMs);
    }

    /** Returns whether the id was there. */
    public boolean remove(String memberId) {
        Alarm alarm = alarms.remove(memberId);
        if (alarm != null) {
            alarm.cancel();
        }
        return alarm != null;
    }

    public void clear() {
        alarms.values().forEach(Alarm::cancel);
        alarms.clear();
    }

    public boolean contains(String memberId) {
        return alarms.containsKey(memberId);
    }

    public int size() {
        return alarms.size();
    }

    private void expire(String memberId) {
        alarms.remove(memberId);
        onExpiry.accept(memberId);
    }
}
