package dev.headrace.replication.simulation;

import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The time, the chance and the record of one run. Everything happens in its events, on one thread. */
final class World {
    static final long MS = 1_000;
    static final long START_WALL_CLOCK_MS = 1_800_000_000_000L;

    private static final long MAX_EVENTS = 2_000_000;

    private record Event(long atUs, long order, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return atUs != other.atUs ? Long.compare(atUs, other.atUs) : Long.compare(order, other.order);
        }
    }

    final Random random;

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private final Map<Moment, Long> reached = new TreeMap<>();
    private final PrintStream trace;
    private Consumer<Moment> onMoment = moment -> {};
    private long nowUs;
    private long scheduled;
    private long digest;
    private AssertionError violation;

    /** {@code trace} may be null. */
    World(long seed, PrintStream trace) {
        // Random's first numbers are much alike for seeds that are close.
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.trace = trace;
    }

    long nowUs() {
        return nowUs;
    }

    long nowMs() {
        return nowUs / MS;
    }

    void afterUs(long delayUs, Runnable action) {
        events.add(new Event(nowUs + delayUs, scheduled++, action));
    }

    void afterMs(long delayMs, Runnable action) {
        afterUs(delayMs * MS, action);
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    int between(int low, int high) {
        return low + random.nextInt(high - low + 1);
    }

    /** Each order of magnitude is as likely as any other. */
    int spread(int low, int high) {
        return (int) (low * StrictMath.pow((double) high / low, random.nextDouble()));
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    void runFor(long durationMs) {
        runUntil(() -> false, durationMs);
    }

    /** Returns whether the condition, which is looked at every tenth of a second, came true in time. */
    boolean runUntil(BooleanSupplier condition, long limitMs) {
        long deadlineUs = nowUs + limitMs * MS;
        while (!condition.getAsBoolean()) {
            if (nowUs >= deadlineUs) {
                return false;
            }
            runTo(Math.min(deadlineUs, nowUs + 100 * MS));
        }
        return true;
    }

    private void runTo(long untilUs) {
        while (violation == null && !events.isEmpty() && events.element().atUs() <= untilUs) {
            Event event = events.remove();
            nowUs = event.atUs();
            digest = digest * 31 + nowUs + event.order();
            event.action().run();
            if (scheduled > MAX_EVENTS) {
                fail("The cluster spins: it has caused %d events", scheduled);
            }
        }
        throwIfViolated();
        nowUs = untilUs;
    }

    /** Only records, because the code under test may catch what a check would throw. */
    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency for two methods.
    void fail(String format, Object... arguments) {
        failBecause(null, format.formatted(arguments));
    }

    void failBecause(Throwable cause, String message) {
        if (violation == null) {
            note("VIOLATION %s", message);
            violation = new AssertionError("At " + nowMs() + " ms: " + message, cause);
        }
    }

    void throwIfViolated() {
        if (violation != null) {
            throw violation;
        }
    }

    boolean isTracing() {
        return trace != null;
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency for two methods.
    void note(String format, Object... arguments) {
        if (trace != null) {
            trace.printf("%10.3f %s%n", nowUs / 1000.0, format.formatted(arguments));
        }
    }

    void reach(Moment moment) {
        reached.merge(moment, 1L, Long::sum);
        onMoment.accept(moment);
    }

    void reachIf(boolean condition, Moment moment) {
        if (condition) {
            reach(moment);
        }
    }

    void onMoment(Consumer<Moment> listener) {
        onMoment = listener;
    }

    Map<Moment, Long> reached() {
        return reached;
    }

    /** A hash of when every event so far ran, and in what order. */
    long digest() {
        return digest;
    }
}
