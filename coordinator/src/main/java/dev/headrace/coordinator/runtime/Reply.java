package dev.headrace.coordinator.runtime;

/** The answer that a request is owed. A state machine may keep it and send it in a later decision, once. */
public interface Reply<T> {
    /** The value must not change afterwards: it leaves when all that has been written so far is acknowledged. */
    void send(T value);
}
