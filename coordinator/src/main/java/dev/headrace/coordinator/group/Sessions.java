package dev.headrace.coordinator.group;

import dev.headrace.coordinator.runtime.Alarm;
import dev.headrace.coordinator.runtime.Effects;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A deadline for each of a set of member ids. An id is in the set until its deadline passes or it is removed. */
public final class Sessions {
    /** An entry here, its alarm and the scheduler's task. */
    private static final int OVERHEAD_BYTES = 256;

    private final Effects<?> effects;
    private final Consumer<String> onExpiry;
    private final Map<String, Alarm> alarms = new HashMap<>();

    public Sessions(Effects<?> effects, Consumer<String> onExpiry) {
        this.effects = effects;
        this.onExpiry = onExpiry;
    }

    public void renew(String memberId, int timeoutMs) {
        alarms.computeIfAbsent(memberId, this::open).ringIn(timeoutMs);
    }

    private Alarm open(String memberId) {
        effects.footprint().add(sizeBytes(memberId));
        return effects.alarm(() -> expire(memberId));
    }

    private static long sizeBytes(String memberId) {
        return OVERHEAD_BYTES + 2L * memberId.length();
    }

    /** Returns whether the id was there. */
    public boolean remove(String memberId) {
        Alarm alarm = alarms.remove(memberId);
        if (alarm != null) {
            alarm.cancel();
            effects.footprint().add(-sizeBytes(memberId));
        }
        return alarm != null;
    }

    public void clear() {
        List.copyOf(alarms.keySet()).forEach(this::remove);
    }

    public boolean contains(String memberId) {
        return alarms.containsKey(memberId);
    }

    public int size() {
        return alarms.size();
    }

    private void expire(String memberId) {
        remove(memberId);
        onExpiry.accept(memberId);
    }
}
