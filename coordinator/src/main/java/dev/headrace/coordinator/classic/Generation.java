package dev.headrace.coordinator.classic;

import org.jspecify.annotations.Nullable;

/**
 * A classic group's current generation, and how far the group has come with it.
 *
 * @param protocolType null in a group that has only ever stored offsets
 * @param protocolName null in a generation without members, as is the leader
 */
public record Generation(
        int id,
        Phase phase,
        long phaseSinceMs,
        @Nullable String protocolType,
        @Nullable String protocolName,
        @Nullable String leaderId) {

    public static Generation first(long nowMs) {
        return new Generation(0, Phase.EMPTY, nowMs, null, null, null);
    }

    public Generation entering(Phase next, long nowMs) {
        return new Generation(id, next, nowMs, protocolType, protocolName, leaderId);
    }

    public Generation withProtocolType(String type) {
        return new Generation(id, phase, phaseSinceMs, type, protocolName, leaderId);
    }

    public Generation withLeader(String memberId) {
        return new Generation(id, phase, phaseSinceMs, protocolType, protocolName, memberId);
    }

    public Generation next(String protocol, String leader, long nowMs) {
        return new Generation(id + 1, Phase.ASSIGNING, nowMs, protocolType, protocol, leader);
    }

    public Generation nextWithoutMembers(long nowMs) {
        return new Generation(id + 1, Phase.EMPTY, nowMs, protocolType, null, null);
    }
}
