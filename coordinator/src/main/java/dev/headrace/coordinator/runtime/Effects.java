package dev.headrace.coordinator.runtime;

import java.util.List;

/**
 * All that a state machine can do to the world. A <em>decision</em> is the handling of one request or one alarm. Each
 * record is applied as it is written, so the rest of the decision sees it; all of a decision's records go into one
 * batch, so they survive together or not at all; and its replies leave only once that batch is acknowledged.
 */
public interface Effects<R> {
    /** The most that one decision may write. */
    int MAX_DECISION_BYTES = 16 << 20;

    /** Writes a record. The caller's own limits must keep the decision within {@link #MAX_DECISION_BYTES}. */
    void write(R record);

    /** Writes all of the records or, if the decision would grow too large, none. Returns whether it wrote them. */
    boolean tryWrite(List<R> records);

    /** Writes any number of records in order, giving up the single batch if they are many. */
    void writeInPieces(List<R> records);

    /** The offset that the next record written will have. Offsets rise through every change of coordinator. */
    long nextOffset();

    /**
     * Holds this decision's replies until the in-sync replicas have shown, after now, that they still follow this
     * coordinator. Any batch that has yet to leave shows that, so the filler is written only if there is none, and all
     * that confirm together share it. It must change nothing.
     */
    void confirmEpoch(R filler);

    /** Runs the action when this decision's replies leave, and never if they do not. It is no decision itself. */
    void onceAcknowledged(Runnable action);

    /** An alarm that is not set yet. When it rings, the action runs as a decision. */
    Alarm alarm(Runnable action);

    /** Runs the action as a decision of its own, unless the state machine has ended by then. Any thread may call. */
    void post(Runnable action);

    /** What the state takes of the node's memory, and whether it may take more. */
    Footprint<R> footprint();

    long wallClockMs();

    long monotonicMs();
}
