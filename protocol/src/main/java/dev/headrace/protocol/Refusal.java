package dev.headrace.protocol;

import org.apache.kafka.common.protocol.Errors;

/** A request that is turned down. It is no bug, so it has no stack trace. The message names cause and remedy. */
public class Refusal extends RuntimeException {
    private final Errors error;
    private final String reason;

    public Refusal(Errors error, String reason) {
        super(reason, null, false, false);
        this.error = error;
        this.reason = reason;
    }

    public Errors error() {
        return error;
    }

    /** What programs know it by where no Kafka error code is sent: over HTTP and in the audit log. */
    public String code() {
        return error.name();
    }

    @Override
    public String getMessage() {
        return reason;
    }
}
