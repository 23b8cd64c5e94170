package dev.headrace.bench.rig;

import java.util.concurrent.locks.LockSupport;

/** When each record of a steady load falls due. It never slips, so a stall counts against every record it delays. */
record Schedule(long startNanos, int recordsPerSecond) {
    static Schedule fromNow(int recordsPerSecond) {
        return new Schedule(System.nanoTime(), recordsPerSecond);
    }

    void awaitDue(int number) {
        for (long late = nanosSinceDue(number); late < 0; late = nanosSinceDue(number)) {
            LockSupport.parkNanos(-late);
        }
    }

    long nanosSinceDue(int number) {
        return System.nanoTime() - dueNanos(number);
    }

    long dueNanos(int number) {
        return startNanos + number * 1_000_000_000L / recordsPerSecond;
    }
}
