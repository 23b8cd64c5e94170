package dev.headrace.coordinator.claimed;

/**
 * A session's hold on a partition, and the orders about it that have yet to be acknowledged.
 *
 * @param token the offset of the record that granted it, or that moved it by a seek. It is stored, because later
 *     records of the same claim replace that one
 * @param seekOffset of the order whose id is the token, or {@link #NONE}
 * @param releaseOrderId or {@link #NONE}
 */
record Claim(long session, long token, long seekOffset, long releaseOrderId) {
    static final long NONE = -1;

    static Claim granted(long session, long token) {
        return new Claim(session, token, NONE, NONE);
    }

    boolean hasOrders() {
        return seekOffset != NONE || releaseOrderId != NONE;
    }

    Claim movedTo(long offset, long newToken) {
        return new Claim(session, newToken, offset, releaseOrderId);
    }

    Claim arrived() {
        return new Claim(session, token, NONE, releaseOrderId);
    }

    Claim recalled(long orderId) {
        return new Claim(session, token, seekOffset, orderId);
    }
}
