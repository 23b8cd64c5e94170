package dev.headrace.client;

import org.apache.kafka.common.errors.InterruptException;

/** Time that never goes back. Its zero means nothing. */
interface Clock {
    long nowMs();

    /** Throws {@link InterruptException} if the thread is interrupted. */
    void sleepMs(long ms);
}
