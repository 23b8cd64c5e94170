package dev.headrace.coordinator.runtime;

/** The state of one internal partition. The coordinator's thread owns it. */
public interface StateMachine<R> {
    /**
     * The only way that durable state changes, whether the record was just decided or is being replayed. Compaction
     * keeps the last record of each key, so the outcome must not depend on the order of different keys.
     */
    void apply(R record);

    /** Called once, when the whole log has been applied and before any request. Alarms start here. */
    void start();
}
