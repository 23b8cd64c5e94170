package dev.headrace.systemtests.chaos;

/** Clients that keep busy through the rounds of a run. Closing them stops them without a check. */
interface Workload extends AutoCloseable {
    /** Before each round of faults. */
    default void beginRound() {}

    /** After it, on a whole cluster: the clients must make progress. */
    void endRound() throws Exception;

    /** Once the writers have finished: reads all that is left, and stops. */
    void finish() throws Exception;

    /** Once the history has been checked against the leaders. Returns what there was to check. */
    String check();

    @Override
    void close();
}
