package dev.headrace.server.api.transactions;

import org.apache.kafka.common.protocol.Errors;

/** Error codes as older clients know them. */
final class ErrorCodes {
    private ErrorCodes() {}

    /** Each API learned PRODUCER_FENCED in some version (KIP-588). */
    static short of(Errors error, boolean knowsFenced) {
        return (error == Errors.PRODUCER_FENCED && !knowsFenced ? Errors.INVALID_PRODUCER_EPOCH : error).code();
    }
}
