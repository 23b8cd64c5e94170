package dev.headrace.client;

import org.apache.kafka.common.KafkaException;

/** The broker has refused a call. The message is its explanation, with the cause and the remedy. */
public class ClaimedGroupException extends KafkaException {
    private static final long serialVersionUID = 1;

    private final String code;

    /** Public so that an application's tests can throw it, as are the constructors of its subclasses. */
    public ClaimedGroupException(String code, String message) {
        super(message);
        this.code = code;
    }

    /** The error's name in the HTTP API, such as {@code POLICY_VIOLATION}. */
    public String code() {
        return code;
    }
}
