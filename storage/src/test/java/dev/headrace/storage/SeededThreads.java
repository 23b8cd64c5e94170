package dev.headrace.storage;

import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.Scheduler;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** A store's four threads as queues, which the test runs in an order that a seed decides. */
public final class SeededThreads {
    /** One of the threads. */
    public enum Role {
        WRITER,
        JOURNAL,
        CHECKPOINTER,
        CLEANER
    }

    private final Random random;
    private final FakeScheduler clock;
    private final Map<Role, Queue<Runnable>> queues = new EnumMap<>(Role.class);
    private final Set<Role> stalled = new HashSet<>();

    public SeededThreads(long seed, FakeScheduler clock) {
        this.random = new Random(seed);
        this.clock = clock;
    }

    public StoreThreads threads() {
        Scheduler writer = new Scheduler() {
            @Override
            public long wallClockMs() {
                return clock.wallClockMs();
            }

            @Override
            public long monotonicMs() {
                return clock.monotonicMs();
            }

            @Override
            public Timer schedule(long delayMs, Runnable task) {
                return clock.schedule(delayMs, task);
            }

            @Override
            public void execute(Runnable task) {
                queue(Role.WRITER).add(task);
            }
        };
        return new StoreThreads(
                writer,
                queue(Role.JOURNAL)::add,
                queue(Role.CHECKPOINTER)::add,
                queue(Role.CLEANER)::add,
                () -> clock.monotonicMs() * 1_000_000);
    }

    /** Has exactly these threads run nothing, as if they were stuck on the disk. */
    public void stall(Role... roles) {
        stalled.clear();
        stalled.addAll(List.of(roles));
    }

    /** Runs one task, and returns whether there was one. */
    public boolean runOne() {
        List<Role> runnable = Stream.of(Role.values())
                .filter(role -> !stalled.contains(role) && !queue(role).isEmpty())
                .toList();
        if (!runnable.isEmpty()) {
            queue(runnable.get(random.nextInt(runnable.size()))).remove().run();
        }
        return !runnable.isEmpty();
    }

    public void runAll() {
        for (int tasks = 0; runOne(); tasks++) {
            if (tasks == 1_000_000) {
                throw new AssertionError("The store never comes to rest");
            }
        }
    }

    private Queue<Runnable> queue(Role role) {
        return queues.computeIfAbsent(role, key -> new ArrayDeque<>());
    }
}
