package dev.headrace.cluster.quota;

import org.jspecify.annotations.Nullable;

/** What a quota limits. */
public enum Direction {
    PRODUCE("producer_byte_rate"),
    FETCH("consumer_byte_rate");

    private final String key;

    Direction(String key) {
        this.key = key;
    }

    /** Kafka's name for the rate. */
    public String key() {
        return key;
    }

    public static @Nullable Direction withKey(String key) {
        for (Direction direction : values()) {
            if (direction.key.equals(key)) {
                return direction;
            }
        }
        return null;
    }
}
