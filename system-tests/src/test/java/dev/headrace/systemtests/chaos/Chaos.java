package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.harness.Checkout;
import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.Footprint;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.load.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The program behind {@code scripts/chaos}. */
@Command(name = "scripts/chaos")
public final class Chaos implements Callable<Integer> {
    private static final int NODES = 4;
    private static final int MAX_MINUTES = 120;

    @Option(names = "--minutes", paramLabel = "M")
    double minutes = 2;

    @Option(names = "--seed", paramLabel = "S")
    long seed = ThreadLocalRandom.current().nextInt(1_000_000);

    @Option(names = "--everything")
    boolean everything;

    private final List<String> diary = new CopyOnWriteArrayList<>();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Chaos()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        // The history stays in memory.
        if (!(minutes > 0 && minutes <= MAX_MINUTES)) {
            System.err.println("--minutes must be above 0 and at most " + MAX_MINUTES);
            return CommandLine.ExitCode.USAGE;
        }
        note("scripts/chaos --minutes " + minutes + " --seed " + seed + (everything ? " --everything" : ""));
        Duration time = Duration.ofSeconds(Math.round(minutes * 60));
        List<String> jvmFlags = new ArrayList<>(HeadraceBroker.TEST_JVM);
        if (everything) {
            jvmFlags.addAll(Footprint.JVM_FLAGS);
        }
        try (var cluster = Cluster.ofHeadrace(NODES, Topics.BUSY_STORAGE, jvmFlags)) {
            try (var extras = everything ? new Everything(cluster, time, this::note) : null;
                    var run = new ChaosRun(cluster, seed, extras, this::note)) {
                run.run(time);
                return CommandLine.ExitCode.OK;
            } catch (Exception | AssertionError e) {
                e.printStackTrace();
                note("FAILED: " + e);
                Path kept = Checkout.root().resolve("system-tests/target/chaos/seed-" + seed);
                cluster.keepLogs(kept);
                Files.write(kept.resolve("faults.log"), diary);
                System.err.println("The nodes' logs and the list of faults are in " + kept);
                return CommandLine.ExitCode.SOFTWARE;
            }
        }
    }

    /** The time is written as in the nodes' logs, so that the files can be merged by sorting. */
    private void note(String text) {
        String line = Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + text;
        diary.add(line);
        System.out.println(line);
    }
}
