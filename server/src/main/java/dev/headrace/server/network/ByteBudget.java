package dev.headrace.server.network;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** Bytes that connections borrow, first come first served. Any thread may call it. */
final class ByteBudget {
    private final long capacityBytes;
    private final Queue<Loan> waiting = new ArrayDeque<>();
    private long lentBytes;

    ByteBudget(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /** Returns a loan that is granted already, or else runs {@code onGranted}, on any thread, once it is. */
    synchronized Loan borrow(int bytes, Runnable onGranted) {
        var loan = new Loan(bytes, onGranted);
        if (waiting.isEmpty() && fits(loan)) {
            grant(loan);
        } else {
            waiting.add(loan);
        }
        return loan;
    }

    synchronized boolean hasWaiters() {
        return !waiting.isEmpty();
    }

    synchronized long lentBytes() {
        return lentBytes;
    }

    /** A loan beyond the capacity is granted when it would be the only one, so that nothing waits for ever. */
    private boolean fits(Loan loan) {
        return lentBytes == 0 || lentBytes + loan.bytes <= capacityBytes;
    }

    private void grant(Loan loan) {
        lentBytes += loan.bytes;
        loan.granted = true;
    }

    private synchronized List<Loan> end(Loan loan) {
        if (loan.ended) {
            return List.of();
        }
        loan.ended = true;
        if (loan.granted) {
            lentBytes -= loan.bytes;
        } else {
            waiting.remove(loan);
        }
        var granted = new ArrayList<Loan>();
        while (!waiting.isEmpty() && fits(waiting.element())) {
            grant(waiting.element());
            granted.add(waiting.remove());
        }
        return granted;
    }

    /** Some bytes of the budget, or a place in the queue for them. */
    final class Loan {
        private final int bytes;
        private final Runnable onGranted;
        private volatile boolean granted;
        private boolean ended;

        private Loan(int bytes, Runnable onGranted) {
            this.bytes = bytes;
            this.onGranted = onGranted;
        }

        boolean isGranted() {
            return granted;
        }

        boolean keepsOthersWaiting() {
            return granted && hasWaiters();
        }

        void giveBack() {
            end(this).forEach(next -> next.onGranted.run());
        }
    }
}
