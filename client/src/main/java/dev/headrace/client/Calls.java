package dev.headrace.client;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.LongFunction;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Repeats attempts until there is a verdict, and runs several calls at once. */
final class Calls {
    static final int AT_ONCE = 16;
    /** Far above a healthy call, and short enough to leave time for another node. */
    static final long ATTEMPT_MS = 5_000;

    private static final long FIRST_BACKOFF_MS = 20;
    private static final long LONGEST_BACKOFF_MS = 500;

    private final Clock clock;
    private final ExecutorService pool;
    private final long timeoutMs;

    Calls(Clock clock, ExecutorService pool, long timeoutMs) {
        this.clock = clock;
        this.pool = pool;
        this.timeoutMs = timeoutMs;
    }

    static long backoffMs(int failures) {
        return Math.min(FIRST_BACKOFF_MS << Math.min(failures, 10), LONGEST_BACKOFF_MS);
    }

    /** When a call that the application makes now must have ended. */
    long deadlineMs() {
        return clock.nowMs() + timeoutMs;
    }

    /** Each attempt is given its timeout, which grows so that a slow cluster gets through. */
    <T> T until(long deadlineMs, String what, LongFunction<T> attempt) {
        UnansweredException last = null;
        for (int failures = 0; ; failures++) {
            long leftMs = deadlineMs - clock.nowMs();
            if (leftMs <= 0) {
                throw timedOut(what, last);
            }
            try {
                return attempt.apply(Math.min(leftMs, ATTEMPT_MS * (1 + failures / 2)));
            } catch (UnansweredException e) {
                last = e;
                clock.sleepMs(Math.max(0, Math.min(backoffMs(failures), deadlineMs - clock.nowMs())));
            }
        }
    }

    static TimeoutException timedOut(String what, @Nullable UnansweredException last) {
        String why = last == null ? "" : " The last attempt ended with: " + last.getMessage();
        return new TimeoutException(
                "No node confirmed the attempt to " + what + " in time, though it may have taken effect." + why, last);
    }

    /** Runs the call for every item and waits for all. Returns how those that failed did, in the items' order. */
    <T> Map<T, RuntimeException> forEach(Collection<T> items, java.util.function.Consumer<T> call) {
        Map<T, RuntimeException> failures = new ConcurrentHashMap<>();
        List<Runnable> tasks = items.stream()
                .<Runnable>map(item -> () -> {
                    try {
                        call.accept(item);
                    } catch (RuntimeException e) {
                        failures.put(item, e);
                    }
                })
                .toList();
        run(tasks);
        Map<T, RuntimeException> ordered = new LinkedHashMap<>();
        items.stream().filter(failures::containsKey).forEach(item -> ordered.put(item, failures.get(item)));
        return ordered;
    }

    private void run(List<Runnable> tasks) {
        if (tasks.size() <= 1) {
            tasks.forEach(Runnable::run);
            return;
        }
        try {
            for (Future<Object> done :
                    pool.invokeAll(tasks.stream().map(Executors::callable).toList())) {
                done.get();
            }
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException e) {
            throw new KafkaException(e.getCause());
        }
    }
}
