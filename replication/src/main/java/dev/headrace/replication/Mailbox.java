package dev.headrace.replication;

import dev.headrace.protocol.Scheduler;
import dev.headrace.protocol.peer.Link;
import dev.headrace.replication.wire.Outbox;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Work for the replication loop. However much piles up costs one wake-up, and then one flush of each link that it has
 * given something to say.
 */
final class Mailbox {
    private final Scheduler loop;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Queue<Outbox> unflushed = new ArrayDeque<>();
    private final AtomicBoolean turnPending = new AtomicBoolean();
    private boolean inTurn;

    Mailbox(Scheduler loop) {
        this.loop = loop;
    }

    /** From any thread. The task runs, in order, after the next {@link #ring}. */
    void leave(Runnable task) {
        tasks.add(task);
    }

    /** From any thread. */
    void post(Runnable task) {
        leave(task);
        ring();
    }

    void ring() {
        if (!tasks.isEmpty()) {
            scheduleTurn();
        }
    }

    /** Returns an action for any thread that has the task run once, however often it is called before then. */
    Runnable coalesced(Runnable task) {
        var posted = new AtomicBoolean();
        Runnable once = () -> {
            posted.set(false);
            task.run();
        };
        return () -> {
            if (posted.compareAndSet(false, true)) {
                post(once);
            }
        };
    }

    /** On the loop. */
    Outbox outboxFor(Link link) {
        return new Outbox(link, ByteBufAllocator.DEFAULT, outbox -> {
            unflushed.add(outbox);
            if (!inTurn) {
                scheduleTurn();
            }
        });
    }

    private void scheduleTurn() {
        if (turnPending.compareAndSet(false, true)) {
            loop.execute(this::turn);
        }
    }

    private void turn() {
        turnPending.set(false);
        inTurn = true;
        try {
            for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
                task.run();
            }
        } finally {
            inTurn = false;
            while (!unflushed.isEmpty()) {
                unflushed.remove().flush();
            }
            ring();
        }
    }
}
