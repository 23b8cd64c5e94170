package dev.headrace.client;

import org.apache.kafka.common.KafkaException;

/** One attempt at a call got no verdict. It may have taken effect, and is safe to repeat. */
final class UnansweredException extends KafkaException {
    private static final long serialVersionUID = 1;

    UnansweredException(String message) {
        super(message);
    }

    UnansweredException(String message, Throwable cause) {
        super(message, cause);
    }
}
