package dev.headrace.coordinator.transaction;

/**
 * What some coordinators hold.
 *
 * @param completing decided, with markers still to be written
 * @param oldestAgeMs since the oldest transaction that is open or completing began; 0 if there is none
 */
public record Census(int ids, int open, int completing, long oldestAgeMs) {
    static final Census NOTHING = new Census(0, 0, 0, 0);

    Census plus(Census other) {
        return new Census(
                ids + other.ids,
                open + other.open,
                completing + other.completing,
                Math.max(oldestAgeMs, other.oldestAgeMs));
    }
}
