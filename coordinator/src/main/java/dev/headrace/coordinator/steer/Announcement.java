package dev.headrace.coordinator.steer;

import java.util.List;

/**
 * All that the groups of one partition of the offsets topic hold of the watched topics. It replaces the last.
 *
 * @param version rises within the leader epoch
 */
public record Announcement(int partition, int leaderEpoch, long version, List<Held> held) {
    boolean isNewerThan(Announcement other) {
        return leaderEpoch != other.leaderEpoch ? leaderEpoch > other.leaderEpoch : version > other.version;
    }
}
