package dev.headrace.coordinator.claimed;

import dev.headrace.coordinator.records.ClientIdentity;
import org.jspecify.annotations.Nullable;

/**
 * A member during one session.
 *
 * @param session the offset of the record that began it
 * @param obeyedPauseId the last pause order that it acknowledged or did not need, or -1
 */
record Member(long session, @Nullable Integer slot, int sessionTimeoutMs, ClientIdentity client, long obeyedPauseId) {
    Member inSession(long begun) {
        return new Member(begun, slot, sessionTimeoutMs, client, obeyedPauseId);
    }

    Member seenAs(ClientIdentity now) {
        return new Member(session, slot, sessionTimeoutMs, now, obeyedPauseId);
    }

    Member obeying(long pauseId) {
        return new Member(session, slot, sessionTimeoutMs, client, pauseId);
    }
}
