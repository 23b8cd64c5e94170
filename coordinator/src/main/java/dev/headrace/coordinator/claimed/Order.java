package dev.headrace.coordinator.claimed;

import java.util.List;

/** What a member is told to do until it acknowledges the id, which is the offset of the record that ordered it. */
public sealed interface Order {
    long id();

    /** Read on from the offset, under a new token. */
    record Seek(long id, String type, String topic, int partition, long offset, long token) implements Order {
        Seek(String topic, int partition, long offset, long token) {
            this(token, "seek", topic, partition, offset, token);
        }
    }

    /** Read nothing of these topics, and all the others. */
    record Pause(long id, String type, List<String> topics) implements Order {
        Pause(long id, List<String> topics) {
            this(id, "pause", topics);
        }
    }

    /** Give the partition up. */
    record Release(long id, String type, String topic, int partition, long token) implements Order {
        Release(long id, String topic, int partition, long token) {
            this(id, "release", topic, partition, token);
        }
    }
}
