package dev.headrace.bench.rig;

import dev.headrace.systemtests.harness.Processes;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.KafkaFuture;

/** Bounded waits. Nothing interrupts the benchmark's thread except to end it. */
public final class Waits {
    /** A broker that makes no progress for this long fails the benchmark. */
    public static final Duration LIMIT = Duration.ofMinutes(2);

    private Waits() {}

    public static void until(String what, Duration interval, BooleanSupplier condition) {
        long startNanos = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - startNanos > LIMIT.toNanos()) {
                throw new IllegalStateException("Waited " + LIMIT.toSeconds() + " s for " + what);
            }
            Processes.sleep(interval);
        }
    }

    /** The admin client's own timeout bounds this. */
    static <T> T result(KafkaFuture<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }
}
