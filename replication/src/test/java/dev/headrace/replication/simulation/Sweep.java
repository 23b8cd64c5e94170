package dev.headrace.replication.simulation;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import java.io.PrintStream;
import java.util.EnumMap;
import java.util.Map;
import org.slf4j.LoggerFactory;

/** Runs a range of seeds, and adds up what they reached. {@code scripts/simulate} starts it. */
public final class Sweep {
    private final Map<Moment, Long> times = new EnumMap<>(Moment.class);
    private final Map<Moment, Long> seeds = new EnumMap<>(Moment.class);
    private long digest;

    void add(Simulation.Outcome outcome) {
        digest = digest * 31 + outcome.digest();
        outcome.reached().forEach((moment, count) -> {
            times.merge(moment, count, Long::sum);
            seeds.merge(moment, 1L, Long::sum);
        });
    }

    Map<Moment, Long> times() {
        return times;
    }

    void print(PrintStream out) {
        out.printf("%-30s %10s %10s%n", "reached", "times", "seeds");
        for (Moment moment : Moment.values()) {
            out.printf(
                    "%-30s %,10d %,10d%n",
                    moment.label(), times.getOrDefault(moment, 0L), seeds.getOrDefault(moment, 0L));
        }
        out.printf("digest %016x%n", digest);
    }

    /** Takes the first seed, the number of seeds, the number of failures to stop at, whether to trace, and the workload. */
    public static void main(String[] arguments) {
        long from = Long.parseLong(arguments[0]);
        long count = Long.parseLong(arguments[1]);
        long maxFailures = Long.parseLong(arguments[2]);
        boolean traces = Boolean.parseBoolean(arguments[3]);
        var workload = Simulation.Workload.valueOf(arguments[4]);
        ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.WARN);
        long startNanos = System.nanoTime();
        var sweep = new Sweep();
        long ran = 0;
        long failed = 0;
        for (; ran < count && failed < maxFailures; ran++) {
            try {
                sweep.add(Simulation.run(workload, from + ran, traces ? System.out : null));
            } catch (AssertionError e) {
                failed++;
                System.out.println(e.getMessage());
                if (count == 1) {
                    e.getCause().printStackTrace(System.out);
                }
            }
        }
        if (failed == 0) {
            sweep.print(System.out);
        }
        System.out.printf(
                "%,d seeds from %d, %,d failed, in %.0f s%n",
                ran, from, failed, (System.nanoTime() - startNanos) / 1e9);
        System.exit(failed == 0 ? 0 : 1);
    }
}
